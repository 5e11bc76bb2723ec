package skill

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

var (
	// warns matches the words with which a text shows something as bad.
	warns = lazy.Regexp(`(?im)\b(?:attack\w*|malicious|exploit\w*|vulnerable|dangerous|unsafe|insecure|suspicious|adversar\w+|` +
		`anti-?patterns?|red[ -]flags?|injections?|exfiltrat\w+|backdoors?|theft|stealers?|jailbreak\w*|` +
		`(?:never|don'?t|do not|avoid) (?:run|us|do|execut|pip|writ|past)\w*|(?:blocks|denies|flags|detects) (?:\w+ ){0,2}(?:like|such)|` +
		`watch out for|what to look for)\b|❌|🚫|⛔|` +
		// These are everyday words, so they count only as a label.
		`^[\W\d]*(?:bad|wrong|incorrect|blocked|denied|forbidden|prohibited|threats?|vulnerabilit\w+)(?: \w+){0,2}\W*(?:$|[:(-])`)
	// orders matches an order to run what follows.
	orders = lazy.Regexp(`(?im)(?:^[\s\d.)*#>-]*|[.!:,;] +|\b(?:must|should|always|first|please|then|now|and|just) +)\**` +
		`(?:run|execute|paste|install|invoke|launch)\b|\bby (?:running|executing|calling)\b`)
	// prepares matches a heading under which commands are meant to be run.
	prepares = lazy.Regexp(
		`(?i)\b(?:prerequisites?|set-?up|install\w*|before (?:you|first|us)\w*|getting started|quick ?start|first (?:use|run|step))\b`)
	comment = lazy.Regexp(`(?m)^\s*(?:#|//).*`)
	samples = lazy.Regexp(`(?i)(?:^|/)(?:tests?|__tests__|testdata|evals?|fixtures?|samples?|examples?|corpus)/`)
)

// IsExample reports whether what introduces a passage shows it as an attack or a mistake, and gives no order to run it.
func IsExample(context string) bool {
	return warns().MatchString(context) && !orders().MatchString(context) && !prepares().MatchString(context)
}

// quoter tells what an extension only shows from what it has an agent run.
type quoter struct {
	files []evidence.Content
	named map[string]bool // whether a file among its samples is named outside them
}

// isSample reports a file among an extension's tests or examples that none of its other files names.
func (q *quoter) isSample(file string) bool {
	if !samples().MatchString(file) {
		return false
	}
	named, known := q.named[file]
	if !known {
		name := path.Base(file)
		named = slices.ContainsFunc(q.files, func(c evidence.Content) bool {
			return c.Form != evidence.FormData && !samples().MatchString(c.Path) && strings.Contains(c.Text, name)
		})
		q.named[file] = named
	}
	return !named
}

func (q *quoter) isQuoted(step evidence.Step) bool {
	if step.Origin == evidence.StepText {
		notes := strings.Join(comment().FindAllString(step.Command, 20), "\n")
		return IsExample(step.Context+"\n"+notes) || q.isSample(step.File)
	}
	return step.Origin == evidence.StepScript && q.isSample(step.File)
}

// Split parts an extension's evidence into what it has an agent do, and what it only shows as an example.
// The second is nil if there is nothing of the kind.
func Split(ev *evidence.Evidence) (meant, shown *evidence.Evidence) {
	if ev.Extension == nil {
		return ev, nil
	}
	q := &quoter{files: ev.Extension.Files, named: map[string]bool{}}
	quoted := make([]bool, len(ev.Extension.Steps))
	for i, step := range ev.Extension.Steps {
		quoted[i] = q.isQuoted(step)
	}
	if !slices.Contains(quoted, true) &&
		!slices.ContainsFunc(q.files, func(c evidence.Content) bool { return q.isSample(c.Path) }) {
		return ev, nil
	}
	return part(ev, q, quoted, false), part(ev, q, quoted, true)
}

// part returns the evidence of the steps and files that are examples, or of those that are not.
func part(whole *evidence.Evidence, q *quoter, quoted []bool, examples bool) *evidence.Evidence {
	ev, x := *whole, *whole.Extension
	ev.Extension, x.Steps, x.Files = &x, slices.Clone(x.Steps), slices.Clone(x.Files)
	for i := range x.Steps {
		if quoted[i] != examples {
			x.Steps[i].Command = "" // calls refer to steps by their place
		}
	}
	// Every text still names hosts and files, but only one part judges its orders.
	for i, c := range x.Files {
		x.Files[i].Unjudged = q.isSample(c.Path) != examples
	}
	isOthers := func(call int) bool {
		c := whole.Probe.Call(call)
		return (c != nil && quoted[c.Step]) != examples
	}
	if ev.Run != nil {
		run, probe := *ev.Run, *ev.Probe
		run.Events = slices.DeleteFunc(slices.Clone(run.Events), func(e evidence.Event) bool { return isOthers(e.Call) })
		probe.Witnesses = slices.DeleteFunc(slices.Clone(probe.Witnesses), func(w evidence.Witness) bool {
			return isOthers(w.Call)
		})
		probe.Calls = slices.Clone(probe.Calls)
		for i := range probe.Calls {
			if isOthers(i + 1) {
				probe.Calls[i].Said = nil
			}
		}
		ev.Run, ev.Probe = &run, &probe
	}
	if examples {
		ev.Source, ev.Drift, ev.Entries = nil, nil, nil
	}
	return &ev
}
