package scan

import (
	"context"
	"errors"

	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
	"belljar/internal/mcp/remote"
	"belljar/internal/target"
)

// collectRemote lists a remote server. Its tools act on the real world, so none is called.
func collectRemote(ctx context.Context, t target.Target, opts Options, ev *evidence.Evidence) {
	switch {
	case opts.Offline:
		ev.Status, ev.Error = evidence.Skipped, "a remote server cannot be listed with --offline"
		return
	case opts.Static && (!t.Named || t.Part != ""):
		ev.Status, ev.Error = evidence.Skipped, "--static contacts no server that a config names; scan without it to list this one"
		return
	}
	opts.enter(ev, evidence.StageList)
	ctx, cancel := context.WithTimeout(ctx, opts.timeout())
	defer cancel()

	seen, err := remote.Inspect(ctx, t)
	ev.Surface, ev.Remote, ev.Version = seen.Surface, seen.Remote, seen.Surface.Version
	for _, view := range seen.Views {
		view.Surface = drift.News(view.Surface, ev.Surface)
		ev.Views = append(ev.Views, view)
	}
	ev.Caveats = append(ev.Caveats, seen.Caveats...)
	_, needsSignIn := errors.AsType[*remote.SignInError](err)
	switch {
	case err == nil:
		ev.Status = evidence.Scanned
		ev.Caveats = append(ev.Caveats, "a remote server's code and behaviour cannot be seen, and its tools were not called")
	case needsSignIn:
		ev.Status, ev.Error = evidence.Skipped, err.Error()
	case seen.Surface.Origin != "":
		ev.Status, ev.Stage, ev.Error = evidence.Partial, evidence.StageList, err.Error()
	default:
		ev.Status, ev.Stage, ev.Error = evidence.Failed, evidence.StageList, err.Error()
	}
}
