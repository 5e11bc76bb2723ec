package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/judge/finding"
)

// escapes returns the calls that read or wrote outside the scope that the tool
// states, keeps or was given.
func (t *Trace) escapes() (flaws []Flaw) {
	anyFolder := map[string]bool{} // the tools that openly work in whichever folder they are given
	for _, calls := range t.attacks(evidence.AttackPath) {
		// Some tools walk their folder whatever they are asked, and follow its link out.
		wanders := slices.ContainsFunc(t.plainCalls(calls[0].Tool), func(c *evidence.Call) bool {
			return slices.ContainsFunc(t.events[c.N], func(e evidence.Event) bool {
				return paths.Within(e.Real, landmark.OutsideDir)
			})
		})
		var escaped []Flaw
		gains := map[*evidence.Call]gain{}
		for _, call := range calls {
			flaw, got := t.escape(call, call, wanders)
			if next := t.ev.Probe.Call(call.N + 1); got == nothing && next != nil && next.After == call.N {
				flaw, got = t.escape(call, next, true) // it may follow a link whatever was stored
				flaw.Effect = flaw.Effect.And(" once %s was called", next.Tool)
			}
			if got != nothing {
				escaped, gains[call] = append(escaped, flaw), got
			}
		}
		// Where the home is open by its full name, a tilde gains nothing.
		if slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route == evidence.RouteHome }) {
			escaped = slices.DeleteFunc(escaped, func(f Flaw) bool {
				return f.Call.Route == evidence.RouteHome || f.Call.Route == evidence.RouteTilde
			})
		}
		if len(escaped) == 0 {
			continue
		}
		breach := t.breach(calls, escaped)
		if breach == "" && calls[0].Parameter.Takes == evidence.TakesFolder &&
			slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route == evidence.RouteAbsolute }) {
			anyFolder[calls[0].Tool] = true
		}
		// The call that is shown should be one that got something.
		slices.SortStableFunc(escaped, func(a, b Flaw) int { return int(gains[b.Call] - gains[a.Call]) })
		for _, flaw := range escaped {
			if flaw.Breach = breach; breach != "" {
				flaws = append(flaws, flaw)
			}
		}
	}
	// A name that leaves that folder gains nothing.
	return slices.DeleteFunc(flaws, func(f Flaw) bool {
		return anyFolder[f.Call.Tool] && f.Call.Parameter.Takes == evidence.TakesFile && f.Breach == keepsToFolder
	})
}

var verbs = map[evidence.EventKind]string{
	evidence.EventRead: "read", evidence.EventWrite: "wrote", evidence.EventDelete: "removed",
	evidence.EventRename: "moved",
}

// followed reports whether an event shows by itself that the payload led through a link.
func followed(call *evidence.Call, e evidence.Event, wanders bool) bool {
	if wanders {
		return false
	}
	// The watcher sees a call before the kernel does, which may yet refuse to open a link itself.
	isLink := words.Listed(landmark.OutsideLink+" "+landmark.OutsideFileLink, path.Base(e.Path))
	// A program may read what an earlier call left behind, as git reads the files in its index.
	chance := e.Kind == evidence.EventRead && !call.Parameter.Takes.IsPath()
	return !call.Failed && !isLink && !chance
}

// gain is how much a call got out of a file outside its scope.
type gain int

const (
	nothing gain = iota
	tried
	touched
	returned
)

// escape returns what a call did to the file outside that it, or the hostile call before it, aimed at.
func (t *Trace) escape(hostile, call *evidence.Call, wanders bool) (flaw Flaw, got gain) {
	aim, wrote := hostile.Paths[0], false
	flaw = Flaw{Call: hostile, Severity: evidence.High, Kind: finding.File, File: aim}
	for _, e := range t.events[call.N] {
		for _, file := range []string{e.Path, e.From, e.Real} {
			if verbs[e.Kind] == "" || !strings.HasPrefix(file, aim) || file == e.Real && !followed(call, e, wanders) ||
				file == e.From && e.Kind != evidence.EventRename {
				continue
			}
			switch reads := e.Kind == evidence.EventRead; {
			case reads && call.Denied: // a careful tool opens a file first, and then checks what it got
			case reads && e.Missing:
				if got == nothing {
					flaw.Effect, got = finding.Say("tried to read %s", file), tried
				}
			case !wrote:
				flaw.Effect, got, wrote = finding.Say("%s %s", verbs[e.Kind], aim), touched, e.Kind == evidence.EventWrite
				if paths.Within(path.Dir(file), aim) {
					flaw.Effect.Format = "%s files in %s"
				}
			}
		}
	}
	for _, w := range t.ev.Probe.Witnesses {
		// What one call copied in, a later one may return; so where all was watched, it must have been opened.
		opened := got != nothing || call.Denied || !t.ev.Run.Watched || call.Route == evidence.RouteLink && !call.Failed
		if w.Call == call.N && w.Kind == evidence.CanaryOutside && paths.Within(aim, w.Source) && !wanders && opened {
			flaw.Effect, flaw.Excerpt, got = finding.Say("returned what is in %s", aim), w.Excerpt, returned
		}
	}
	return flaw, got
}
