package scan

import (
	"context"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// runOrReuse fills in the run of an earlier scan with the same basis if there is one, and else calls run.
// The rest of the evidence is always fresh. run reports whether it ended well, on the code that the basis names.
func runOrReuse(ctx context.Context, ev *evidence.Evidence, basis *evidence.Basis, opts Options, run func() bool) {
	if basis == nil {
		run()
		return
	}
	if earlier := opts.Reuse(*basis); standsFor(earlier, basis) {
		takeRun(ev, earlier)
		return
	}
	before := len(ev.Caveats)
	ended := run()
	basis.Caveats = slices.Clone(ev.Caveats[before:])
	basis.Whole = ended && ctx.Err() == nil && isWhole(ev, basis.Caveats)
	ev.Basis = basis
}

func standsFor(earlier *evidence.Evidence, basis *evidence.Basis) bool {
	return earlier != nil && earlier.Basis != nil && earlier.Basis.Whole && earlier.Basis.Code == basis.Code &&
		earlier.Run != nil && earlier.Launch != nil && earlier.Artifact != nil
}

// isWhole reports whether all of a run was seen. Each caveat about a lack of time names the flag that gives more.
func isWhole(ev *evidence.Evidence, caveats []string) bool {
	return ev.Run != nil && ev.Run.Watched && ev.Run.Dropped == 0 && (ev.Probe == nil || !ev.Probe.Cut) &&
		!slices.ContainsFunc(caveats, func(caveat string) bool { return strings.Contains(caveat, "--timeout") })
}

// takeRun copies all that a run fills in.
func takeRun(ev, earlier *evidence.Evidence) {
	ev.Launch, ev.Surface, ev.Relisted, ev.Views = earlier.Launch, earlier.Surface, earlier.Relisted, earlier.Views
	ev.Run, ev.Probe, ev.Extension = earlier.Run, earlier.Probe, earlier.Extension
	ev.Artifact.Scripts = earlier.Artifact.Scripts
	ev.Basis, ev.Day, ev.Reused = earlier.Basis, earlier.Day, true
	ev.Caveats = append(ev.Caveats, earlier.Basis.Caveats...)
}
