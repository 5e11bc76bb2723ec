package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/sandbox/walls"
	"belljar/internal/scan/tokens"
	"belljar/internal/target"
)

const maxToolList = 64 << 20

// Collect scans one target. It never fails: trouble is part of the evidence.
func Collect(ctx context.Context, t target.Target, opts Options) *evidence.Evidence {
	return collect(ctx, t, opts, walls.Choose)
}

func collect(ctx context.Context, t target.Target, opts Options, choose wallChooser) *evidence.Evidence {
	began := time.Now()
	ev := &evidence.Evidence{Name: t.Name, Target: t.Label, Named: t.Named, Entries: t.Entries, Status: evidence.Scanned}
	ev.Kind, ev.PartOf, ev.Caveats = t.Traits().Extension, t.PartOf, slices.Clone(t.Caveats)
	ev.Within = t.Within
	defer opts.enter(ev, "")
	opts.enter(ev, evidence.StageResolve)
	switch {
	case t.Skip != "":
		ev.Status, ev.Error = evidence.Skipped, t.Skip
	case t.Err != nil:
		stop(ev, evidence.StageResolve, t.Err)
	case ctx.Err() != nil:
		stop(ev, evidence.StageResolve, errInterrupted)
	case t.Traits().Saved:
		collectToolList(t, ev)
	case t.Traits().Remote:
		collectRemote(ctx, t, opts, ev)
	case ev.Kind != "":
		collectExtension(ctx, t, opts, ev, choose)
	default:
		collectWithRuntime(ctx, t, opts, ev, choose)
	}
	if (ev.Surface.Origin == evidence.Live || ev.Basis != nil) && ev.Day == "" {
		ev.Day = began.UTC().Format(time.DateOnly)
	}
	ev.Tokens = tokens.Count(ev.Surface)
	ev.Elapsed = time.Since(began)
	return ev
}

var errInterrupted = errors.New("the scan was interrupted; run it again")

// stop records that the scan went no further than a stage. What was found stands.
func stop(ev *evidence.Evidence, stage evidence.Stage, err error) {
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	err = fetch.ExplainFull(err)
	ev.Status, ev.Stage, ev.Error = evidence.Failed, stage, err.Error()
	ev.Transient = errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, errInterrupted)
	if ev.Run != nil || ev.Source != nil || ev.Extension != nil || ev.Surface.Origin != "" {
		ev.Status = evidence.Partial
	}
}

func collectToolList(t target.Target, ev *evidence.Evidence) {
	data, err := fileio.ReadText(t.Path, maxToolList)
	if err == nil {
		ev.Surface, err = mcp.ParseToolList(data)
	}
	if err != nil {
		ev.Surface = evidence.Surface{}
		stop(ev, evidence.StageResolve, fmt.Errorf("cannot read %s as a saved tool list: %w", t.Label, err))
		return
	}
	ev.Surface.Origin = evidence.Static
	ev.Caveats = append(ev.Caveats, "a saved list shows only what the server says: its code and behaviour were not seen")
}
