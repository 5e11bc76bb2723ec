package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"belljar/internal/acquire"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/source"
	"belljar/internal/supply"
	"belljar/internal/target"
)

// wallChooser finds a wall by its name, as walls.Choose does.
type wallChooser func(ctx context.Context, name string) (sandbox.Wall, error)

// collectLocal scans a server whose code is, or can be brought, on this machine.
func collectLocal(ctx context.Context, t target.Target, opts Options, ev *evidence.Evidence, choose wallChooser) {
	fresh := *ev
	plan := tryLocal(ctx, t, opts, ev, choose)
	if ev.Error != "" && plan != nil && ctx.Err() == nil && plan.DropIfDamaged() {
		*ev = fresh
		tryLocal(ctx, t, opts, ev, choose)
	}
}

// tryLocal takes the target through every stage, and returns its plan if it got one.
func tryLocal(
	ctx context.Context, t target.Target, opts Options, ev *evidence.Evidence, choose wallChooser,
) *acquire.Plan {
	opts.enter(ev, evidence.StageFetch)
	plan, err := acquire.Locate(ctx, t, acquire.Options{
		Offline: opts.Offline, Refresh: opts.Refresh, Static: opts.Static, WallName: opts.Wall,
	})
	if err != nil {
		stop(ev, evidence.StageFetch, err)
		return nil
	}
	ev.Artifact, ev.Version = plan.Artifact, plan.Artifact.Version

	// Reading the source overlaps with all that follows.
	r := &runner{opts: opts, ev: ev, source: startReading(ctx, plan)}
	stage, err := evidence.StageFetch, error(nil)
	if !opts.Static && plan.Module != nil {
		r.wall, err = plan.Module, r.compile(ctx, plan)
	} else if !opts.Static {
		if r.wall, err = choose(ctx, opts.Wall); err == nil {
			err = plan.Complete(ctx, r.wall)
		}
	}
	// The look-up needs the dependencies, and overlaps with the run.
	artifact := *plan.Artifact
	artifact.Scripts = slices.Clone(artifact.Scripts)
	var unchecked []string
	chain := inBackground(func() (found *evidence.Supply) {
		found, unchecked = supply.Collect(ctx, &artifact, opts.Offline)
		r.supply.Store(found)
		return found
	})
	if err == nil && !opts.Static {
		runOrReuse(ctx, ev, serverBasis(t, plan, r.wall.Name(), opts), opts, func() bool {
			planned := slices.Clone(plan.Caveats) // a change of its dependencies or runtime adds one
			stage, err = r.run(ctx, t, plan)
			return err == nil && slices.Equal(planned, plan.Caveats)
		})
	}
	addSource(ev, r.source(), opts)
	ev.Supply = chain()
	if ev.Caveats = append(ev.Caveats, unchecked...); plan.Artifact.Tree != artifact.Tree {
		// It was started with other dependencies, and those are what a pin holds.
		older := *plan.Artifact
		older.Scripts = slices.Clone(older.Scripts)
		ev.Supply, _ = supply.Collect(ctx, &older, opts.Offline)
	}
	ev.Caveats = append(ev.Caveats, plan.Caveats...)
	ev.Version = cmp.Or(ev.Version, ev.Surface.Version)
	if ev.Surface.Origin == "" && ev.Source != nil && len(ev.Source.Tools) > 0 {
		ev.Surface = evidence.Surface{Origin: evidence.Static, Tools: ev.Source.Tools}
		ev.Caveats = append(ev.Caveats, "the tools were read from the source, and may differ from those that the server lists")
	}
	switch {
	case ctx.Err() != nil:
		stop(ev, stage, errInterrupted)
	case err != nil:
		stop(ev, stage, err)
		ev.Error = r.persona.Restore(ev.Error) // it may quote an install script
	case opts.Static && ev.Source == nil:
		stop(ev, stage, errors.New("it has no source code in JavaScript, TypeScript, Python, Go or Rust to read; scan it without --static"))
	case opts.Static:
		ev.Caveats = append(ev.Caveats, "nothing was run (--static), so its behaviour was not seen")
	}
	return plan
}

// startReading reads the server's code in the background. The function that it
// returns waits for the result, which is never nil.
func startReading(ctx context.Context, plan *acquire.Plan) func() *evidence.Source {
	root, opts := plan.Artifact.Dir, source.Options{Entry: plan.Entry}
	if plan.Artifact.Published {
		opts.Digest = plan.Artifact.Digest
	}
	return inBackground(func() *evidence.Source {
		if root == "" {
			return &evidence.Source{}
		}
		src, err := source.Read(ctx, root, opts)
		if err != nil {
			return &evidence.Source{Caveats: []string{"its source could not be read: " + err.Error()}}
		}
		return src
	})
}

// inBackground starts work, and returns a function that waits for its result.
func inBackground[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

func addSource(ev *evidence.Evidence, src *evidence.Source, opts Options) {
	ev.Caveats = append(ev.Caveats, src.Caveats...)
	if src.Files > 0 {
		ev.Source = src
	} else if !opts.Static {
		ev.Caveats = append(ev.Caveats, "there was no source code to read")
	}
}
