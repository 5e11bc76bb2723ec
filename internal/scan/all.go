package scan

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"belljar/internal/evidence"
	"belljar/internal/target"
)

// Parallel returns how many servers to scan at a time. A scan mostly waits, so
// that is several for each processor.
func Parallel() int { return min(4*runtime.NumCPU(), 32) }

// All scans the targets in parallel, and returns their evidence in the same order.
// A repository or folder with several servers gives evidence for each.
func All(ctx context.Context, targets []target.Target, opts Options) []*evidence.Evidence {
	targets = Expand(ctx, targets, opts)
	all := make([]*evidence.Evidence, len(targets))
	var group errgroup.Group
	group.SetLimit(Parallel())
	for i, t := range targets {
		group.Go(func() error {
			if all[i] = Collect(ctx, t, opts); opts.Finished != nil {
				opts.Finished(new(*all[i]))
			}
			return nil
		})
	}
	_ = group.Wait() // Collect returns no error
	for _, ev := range all {
		for _, other := range all {
			if other != ev && other.Surface.Origin != "" && shareAgent(ev, other) {
				ev.Peers = append(ev.Peers, evidence.Peer{Name: other.Name, Surface: other.Surface})
			}
		}
	}
	return all
}

// shareAgent reports whether one model would see both servers. Targets that are
// named together are taken to be used together.
func shareAgent(a, b *evidence.Evidence) bool {
	if len(a.Entries) == 0 || len(b.Entries) == 0 {
		return true
	}
	return slices.ContainsFunc(a.Entries, func(x evidence.Entry) bool {
		return slices.ContainsFunc(b.Entries, func(y evidence.Entry) bool { return x.Agent == y.Agent })
	})
}
