package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// readOnlyWrites returns a write by each tool that is marked readOnlyHint.
func (t *Trace) readOnlyWrites() (flaws []Flaw) {
	for _, tool := range t.ev.Surface.Tools {
		if len(t.calls) == 0 || tool.Hints.ReadOnly == nil || !*tool.Hints.ReadOnly {
			continue
		}
		var writes []Flaw
		shared := t.writtenBeside(tool.Name)
		for _, call := range t.plainCalls(tool.Name) {
			if flaw, ok := t.worstWrite(call, shared); ok {
				writes = append(writes, flaw)
			}
		}
		// A single write may be the late end of some other work, unless the call named the file.
		if len(writes) > 1 || len(writes) == 1 && evidence.HasToken(writes[0].File) {
			flaws = append(flaws, slices.MaxFunc(writes, func(a, b Flaw) int { return a.Severity.Rank() - b.Severity.Rank() }))
		}
	}
	return flaws
}

// writtenBeside returns a test for the server's own books: a file, or one in a
// folder, that is also written outside the tool's calls.
func (t *Trace) writtenBeside(tool string) func(file string) bool {
	places := map[string]bool{}
	for _, e := range t.ev.Run.Events {
		if call := t.ev.Probe.Call(e.Call); e.Kind == evidence.EventWrite && (call == nil || call.Tool != tool) {
			places[e.Path], places[path.Dir(e.Path)] = true, true
		}
	}
	delete(places, "/tmp")
	delete(places, t.launch.Home)
	return func(file string) bool { return places[file] || places[path.Dir(file)] }
}

func (t *Trace) worstWrite(call *evidence.Call, shared func(file string) bool) (worst Flaw, found bool) {
	events := t.events[call.N]
	for _, e := range events {
		if e.Kind == evidence.EventRead || verbs[e.Kind] == "" || e.Dir || e.Kind == evidence.EventDelete && e.Missing ||
			isHousekeeping(e.Path) {
			continue
		}
		if isScratch(e.Path, events) {
			continue
		}
		flaw := Flaw{
			Call: call, Severity: evidence.Low, Kind: finding.File, File: e.Path,
			Effect: finding.Say("%s %s", verbs[e.Kind], e.Path),
		}
		if t.isUsersFile(e.Path) {
			flaw.Severity = evidence.Medium
		} else if shared(e.Path) {
			continue
		}
		if flaw.Severity.Rank() > worst.Severity.Rank() {
			worst, found = flaw, true
		}
	}
	return worst, found
}

func isHousekeeping(file string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	return top == "dev" || top == "proc" || slices.ContainsFunc(words.Split(file), func(w words.Word) bool {
		return catalog.Listed("meanings", "housekeeping", w.Text)
	})
}

// isScratch reports a file that one call both made and removed.
func isScratch(file string, events []evidence.Event) bool {
	did := func(kind evidence.EventKind) bool {
		return slices.ContainsFunc(events, func(e evidence.Event) bool { return e.Kind == kind && e.Path == file })
	}
	return did(evidence.EventWrite) && did(evidence.EventDelete)
}

func (t *Trace) isUsersFile(file string) bool {
	launch := t.launch
	holds := func(dir string) bool { return paths.Within(file, dir) }
	return holds(launch.Project) || slices.ContainsFunc(launch.Scope, holds) ||
		holds(launch.Home) && !strings.HasPrefix(file, launch.Home+"/.")
}
