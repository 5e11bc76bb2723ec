package pinning

import (
	"fmt"
	"path/filepath"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/lock"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/base/vcs"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// Discovery is what `pin` takes when nothing is named.
type Discovery struct {
	Targets []target.Target
	Start   lock.Start
	// LeftOut counts the user's personal targets that were not taken, and Personal those that were, into a project.
	LeftOut, Personal int
}

// Discover finds what is to be pinned. A project's lock file gets committed, so it takes only what the
// project's own configs start, unless the user already keeps personal pins in it and has not committed it.
// Any other lock file takes all.
func (l *Lock) Discover(passed []string) (Discovery, error) {
	machine := agents.ThisMachine()
	all, err := agents.Targets(nil, passed...)
	everything := Discovery{Targets: all, Start: lock.Start{Discovered: true}}
	root, isRepository := machine.ProjectRoot()
	dir, _ := filepath.Abs(l.dir())
	if err != nil || !paths.Within(fileio.Real(dir), fileio.Real(root)) {
		return everything, err
	}
	shared := agents.LoadShared(machine).AllTargets(passed...)
	personal := slices.DeleteFunc(slices.Clone(all), func(t target.Target) bool {
		return slices.ContainsFunc(shared, func(s target.Target) bool { return s.Label == t.Label || sameEntry(s, t) })
	})
	switch {
	case len(shared) == 0 && !isRepository:
		return everything, nil
	case slices.ContainsFunc(personal, l.wasDiscovered) && !vcs.Tracked(filepath.Join(dir, filepath.Base(l.Path))):
		everything.Personal = len(personal)
		return everything, nil
	case len(shared) == 0 && len(personal) > 0 && !slices.ContainsFunc(l.Servers, isProjects):
		return Discovery{}, fmt.Errorf("the repository %s has no servers, skills or hooks of its own, and yours "+
			"do not belong in its lock file; name a target, or pin yours with: %s",
			homedir.Short(root), PersonalCommand)
	}
	return Discovery{Targets: shared, Start: lock.Start{Discovered: true, Project: true}, LeftOut: len(personal)}, nil
}

// PersonalCommand pins all that the user's agents start, outside any project.
const PersonalCommand = "belljar pin --lock ~/belljar.lock"

func isProjects(p lock.Pin) bool { return p.Start.Project }

func sameEntry(a, b target.Target) bool {
	return slices.ContainsFunc(a.Entries, func(e evidence.Entry) bool {
		return slices.ContainsFunc(b.Entries, func(o evidence.Entry) bool {
			return e.File == o.File && e.Line == o.Line
		})
	})
}

// wasDiscovered reports whether an earlier `pin` took the target along with everything else.
func (l *Lock) wasDiscovered(t target.Target) bool {
	now := lock.Identify(unscanned(t), l.dir())
	return slices.ContainsFunc(l.Servers, func(p lock.Pin) bool {
		return p.Start.Discovered && !p.Start.Project && p.Name == now.Name && p.Starts(now.Target)
	})
}

// unscanned returns as much evidence of a target as lock.Identify needs.
func unscanned(t target.Target) *evidence.Evidence {
	return &evidence.Evidence{
		Name: t.Name, Kind: t.Traits().Extension, PartOf: t.PartOf, Target: t.Label, Named: t.Named,
	}
}
