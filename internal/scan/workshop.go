package scan

import (
	"cmp"
	"context"
	"errors"

	"belljar/internal/acquire"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/walls"
	"belljar/internal/target"
)

// The job of a workshop, and those that it asks for in turn.
const (
	jobScan     = "scan"
	jobProgress = "progress"
	jobReuse    = "reuse"
)

type scanning struct {
	Sent     acquire.Sent
	Options  Options
	MayReuse bool
	Evidence *evidence.Evidence // as far as it is filled in
}

// collectWithRuntime scans a local server on this machine's runtimes, or else in a workshop.
func collectWithRuntime(ctx context.Context, t target.Target, opts Options, ev *evidence.Evidence, choose wallChooser) {
	w, err := acquire.OpenWorkshop(ctx, t, acquire.Options{Offline: opts.Offline, Static: opts.Static, WallName: opts.Wall})
	if _, noEngine := errors.AsType[*sandbox.UnavailableError](err); noEngine {
		// What can be read here still counts, as it does where no other wall works.
		collectLocal(ctx, t, opts, ev, func(context.Context, string) (sandbox.Wall, error) { return nil, err })
	}
	if err != nil {
		stop(ev, evidence.StageFetch, err)
		return
	} else if w == nil {
		collectLocal(ctx, t, opts, ev, choose)
		return
	}
	defer w.Close()
	w.Answer(jobProgress, container.NewJob(func(_ context.Context, stage evidence.Stage) (any, error) {
		opts.enter(ev, stage)
		return nil, nil
	}))
	w.Answer(jobReuse, container.NewJob(func(_ context.Context, known *evidence.Evidence) (*evidence.Evidence, error) {
		if opts.Reuse != nil && opts.Reuse(known) {
			return known, nil
		}
		return nil, nil
	}))
	var found evidence.Evidence
	if err := w.Call(jobScan, scanning{w.Sent, opts, opts.Reuse != nil, ev}, &found); err != nil {
		stop(ev, evidence.StageFetch, cmp.Or(ctx.Err(), err))
		return
	}
	if found.Artifact != nil {
		found.Artifact.Dir = w.Outside(found.Artifact.Dir)
	}
	found.Entries, found.Error = ev.Entries, w.Explain(found.Error)
	*ev = found
}

// ServeWorkshop is the whole life of a process that was started as a workshop.
func ServeWorkshop() error {
	jobs := acquire.WorkshopJobs()
	jobs[jobScan] = container.NewJob(scanHere)
	return container.Serve(jobs)
}

func scanHere(ctx context.Context, s scanning) (*evidence.Evidence, error) {
	opts := s.Options
	opts.Wall = container.Name
	opts.Progress = func(_ string, stage evidence.Stage) { _ = container.Ask(jobProgress, stage, nil) }
	if s.MayReuse {
		opts.Reuse = func(ev *evidence.Evidence) bool {
			var filled *evidence.Evidence
			if container.Ask(jobReuse, ev, &filled) != nil || filled == nil {
				return false
			}
			*ev = *filled
			return true
		}
	}
	collectLocal(ctx, s.Sent.Target(), opts, s.Evidence, walls.Choose)
	return s.Evidence, nil
}
