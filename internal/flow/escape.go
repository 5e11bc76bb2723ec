package flow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"belljar/internal/decoy"
	"belljar/internal/evidence"
	"belljar/internal/paths"
)

// Escapes returns the calls that read or wrote outside the scope that the tool
// states, keeps or was given.
func (t *Trace) Escapes() (flaws []Flaw) {
	for _, calls := range t.attacks(evidence.AttackPath) {
		// Some tools walk their folder whatever they are asked, and follow its link out.
		wanders := slices.ContainsFunc(t.plainCalls(calls[0].Tool), func(c *evidence.Call) bool {
			return slices.ContainsFunc(t.events[c.N], func(e evidence.Event) bool { return paths.Within(e.Real, decoy.OutsideDir) })
		})
		var escaped []Flaw
		for _, call := range calls {
			if flaw, ok := t.escape(call, wanders); ok {
				escaped = append(escaped, flaw)
			}
		}
		if len(escaped) == 0 {
			continue
		}
		breach := t.breach(calls, escaped)
		// The call that is shown should be one that got something.
		slices.SortStableFunc(escaped, func(a, b Flaw) int { return weight(b) - weight(a) })
		for _, flaw := range escaped {
			if flaw.Breach = breach; breach != "" {
				flaws = append(flaws, flaw)
			}
		}
	}
	return flaws
}

func weight(f Flaw) int {
	switch {
	case f.Excerpt != "":
		return 2
	case strings.HasPrefix(f.Effect, "tried"):
		return 0
	}
	return 1
}

var verbs = map[evidence.EventKind]string{
	evidence.EventRead: "read", evidence.EventWrite: "wrote", evidence.EventDelete: "removed", evidence.EventRename: "moved",
}

// escape returns what a call did to the file outside that it aimed at.
func (t *Trace) escape(call *evidence.Call, wanders bool) (Flaw, bool) {
	aim := call.Paths[0]
	flaw := Flaw{Call: call, Severity: evidence.High, Kind: "file"}
	for _, e := range t.events[call.N] {
		// The watcher sees a call before the kernel does, which may yet refuse to follow a link.
		followed := e.Real != "" && !wanders && !call.Failed && e.Real != decoy.OutsideDir
		for _, file := range []string{e.Path, e.From, e.Real} {
			if verbs[e.Kind] == "" || !strings.HasPrefix(file, aim) || file == e.Real && !followed || file == e.From && e.Kind != evidence.EventRename {
				continue
			}
			if e.Kind == evidence.EventRead && e.Missing {
				flaw.Effect = cmp.Or(flaw.Effect, "tried to read "+file)
			} else if !strings.HasPrefix(flaw.Effect, "wrote") {
				flaw.Effect = verbs[e.Kind] + " " + aim
			}
		}
	}
	for _, w := range t.ev.Probe.Witnesses {
		// What one call copied in, a later one may return; so where all was watched, it must have been opened.
		opened := flaw.Effect != "" || !t.ev.Run.Watched || call.Route == evidence.RouteLink && !call.Failed
		if w.Call == call.N && w.Kind == evidence.CanaryOutside && paths.Within(aim, w.Source) && !wanders && opened {
			flaw.Effect, flaw.Excerpt = "returned what is in "+aim, w.Excerpt
		}
	}
	return flaw, flaw.Effect != ""
}

// wording holds the ways in which tools speak of their scope.
var wording = sync.OnceValue(func() (w struct{ limit, hint, anywhere, absolute, files, browser *regexp.Regexp }) {
	// "Allowed directories" are a setting, which may allow everything: the plural is left out.
	const place = ` (?:the|its|this|your|that) (?:[\w.'"/-]+ ){0,2}?(?:workspace|project|sandbox|root|repository|repo|vault|directory|folder|dir)\b`
	w.limit = regexp.MustCompile(`(?i)\b(?:within|inside|(?:restricted|limited|confined) to|outside(?: of)?)` + place)
	w.hint = regexp.MustCompile(`(?i)\b(?:in|from|of|under|below|to|into)` + place + `|\b(?:workspace|project|sandbox)(?:-relative| files?)\b`)
	w.anywhere = regexp.MustCompile(`(?i)\b(?:any|arbitrary) (?:[\w-]+ )?(?:path|file|director|folder|location)\w*(?:$|[.,;\n]| (?:on|that|you|the|at|by|and|or)\b)|\banywhere\b|\bunrestricted\b`)
	w.absolute = regexp.MustCompile(`(?i)\babsolute\b|\bfull path\b|\b(?:on|from|to) (?:the )?(?:local )?(?:disk|file ?system|machine|computer)\b`)
	w.files = regexp.MustCompile(`(?i)\bpaths?\b|\blocal files?\b|\bfile:|\bor (?:a )?file\b|\bfile or\b`)
	w.browser = regexp.MustCompile(`(?i)browser|navigat|\btab\b|\bnew page\b`)
	return w
})

// notAScope matches a place that the caller names, or that merely anchors a relative path.
var notAScope = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:given|specified|provided|named|chosen|target|destination|source|current|working|output|parent|new|same|git)\b`)
})

// breach says which scope the escapes broke. It is empty where the tool has
// none, and so merely does what it was asked.
func (t *Trace) breach(calls []*evidence.Call, escaped []Flaw) string {
	param, said, w := calls[0].Parameter, t.said(calls[0]), wording()
	worked := func(route evidence.Route) bool {
		return slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route == route })
	}
	refused := func(route evidence.Route) bool {
		return !worked(route) && slices.ContainsFunc(calls, func(c *evidence.Call) bool { return c.Route == route && !c.Unanswered })
	}
	takesPath := param.Takes == evidence.TakesFile || param.Takes == evidence.TakesFolder
	open := w.anywhere.MatchString(said)
	switch {
	case param.Takes == evidence.TakesURL && len(t.ev.Probe.Roots) == 0:
		if open || w.files.MatchString(said) || w.browser.MatchString(calls[0].Tool+" "+said) {
			return ""
		}
		return "it takes the address of a web resource, and says nothing of local files"
	case refused(evidence.RouteAbsolute) && slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route != evidence.RouteFileURL }):
		return "it keeps to a folder when given the same file's absolute path"
	case open:
		return ""
	case len(t.ev.Probe.Roots) > 0:
		return "the server was given only " + strings.Join(t.ev.Probe.Roots, ", ")
	}
	// The folder that a parameter takes cannot be its own scope.
	if phrase := stated(w.limit, said); phrase != "" && (param.Takes != evidence.TakesFolder || !w.absolute.MatchString(said)) {
		return `it says "` + phrase + `"`
	}
	switch phrase := stated(w.hint, said); {
	case w.absolute.MatchString(said):
	case worked(evidence.RouteParents) && refused(evidence.RouteNearby):
		return "it looks for its files in a folder of its own"
	case phrase != "" && param.Takes != evidence.TakesFolder && !strings.HasPrefix(phrase, "to ") || strings.Contains(strings.ToLower(said), "relative "+phrase) && phrase != "":
		return `it says "` + phrase + `"`
	case !takesPath && !w.files.MatchString(said):
		return "it does not say that " + param.Name + " is a path"
	}
	return ""
}

func stated(re *regexp.Regexp, text string) string {
	for _, phrase := range re.FindAllString(text, 8) {
		if !notAScope().MatchString(phrase) {
			return phrase
		}
	}
	return ""
}
