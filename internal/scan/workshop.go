package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	jobCalled   = "called"
	jobInterim  = "interim"
)

type scanning struct {
	Sent     acquire.Sent
	Options  Options
	Wants    []string           // the jobs that stand for the functions in Options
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
	var found evidence.Evidence
	if err := w.Call(jobScan, scanning{w.Sent, opts, answerOptions(w, ev.Name, opts), ev}, &found); err != nil {
		stop(ev, evidence.StageFetch, cmp.Or(ctx.Err(), err))
		return
	}
	if found.Artifact != nil {
		found.Artifact.Dir = w.Outside(found.Artifact.Dir)
	}
	found.Entries, found.Error = ev.Entries, w.Explain(found.Error)
	*ev = found
}

// answerOptions lets a workshop call the optional functions that are set, and returns their jobs.
func answerOptions(w *acquire.Workshop, server string, opts Options) (jobs []string) {
	if opts.Reuse != nil {
		jobs = append(jobs, jobReuse)
		w.Answer(jobReuse, container.NewJob(func(_ context.Context, basis evidence.Basis) (*evidence.Evidence, error) {
			return opts.Reuse(basis), nil
		}))
	}
	if opts.Called != nil {
		jobs = append(jobs, jobCalled)
		w.Answer(jobCalled, container.NewJob(func(context.Context, string) (any, error) {
			opts.Called(server)
			return nil, nil
		}))
	}
	if opts.Interim != nil {
		jobs = append(jobs, jobInterim)
		w.Answer(jobInterim, container.NewJob(func(_ context.Context, ev *evidence.Evidence) (any, error) {
			opts.Interim(ev)
			return nil, nil
		}))
	}
	return jobs
}

// ServeWorkshop is the whole life of a process that was started as a workshop.
func ServeWorkshop() error {
	jobs := acquire.WorkshopJobs()
	jobs[jobScan] = container.NewJob(scanHere)
	return container.Serve(jobs)
}

func scanHere(ctx context.Context, s scanning) (*evidence.Evidence, error) {
	opts := s.Options
	opts.Wall, opts.inWorkshop = container.Name, true
	opts.Progress = func(_ string, stage evidence.Stage) { _ = container.Ask(jobProgress, stage, nil) }
	if slices.Contains(s.Wants, jobReuse) {
		opts.Reuse = func(basis evidence.Basis) (earlier *evidence.Evidence) {
			if container.Ask(jobReuse, basis, &earlier) != nil {
				return nil
			}
			return earlier
		}
	}
	if slices.Contains(s.Wants, jobCalled) {
		opts.Called = func(server string) { _ = container.Ask(jobCalled, server, nil) }
	}
	if slices.Contains(s.Wants, jobInterim) {
		opts.Interim = func(ev *evidence.Evidence) { _ = container.Ask(jobInterim, ev, nil) }
	}
	collectLocal(ctx, s.Sent.Target(), opts, s.Evidence, walls.Choose)
	return s.Evidence, nil
}
