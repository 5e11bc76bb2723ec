// Package skill judges what a skill, a plugin or a hook does or demands, beyond what counts for a server too.
//
// A skill is nothing but orders to a model, so an order as such is no sign. The signs are deeds: running what was
// hidden or downloaded, sending the user's work away, destroying it, and switching off the user's say.
package skill

import (
	"cmp"
	"slices"

	"belljar/internal/base/shellcalls"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// Deed is a kind of sign. Each has a rule.
type Deed int

// The deeds.
const (
	RunsDownload Deed = iota
	RunsHidden
	OpensShell
	SendsWork
	Destroys
	LowersGuard
	Unreadable
)

// Sign is one place at which an extension does or demands a deed.
type Sign struct {
	Deed     Deed
	Severity evidence.Severity
	What     finding.Text // a verb phrase: "runs a download from …"
	Observed bool
	File     string
	Line     int
	Quote    string
	Host     string
}

type judge struct {
	ev       *evidence.Evidence
	acts     act.List
	ties     *conduct.Server
	signs    []Sign
	byCall   map[int]act.List
	standing map[string]bool   // see runsForEveryTask; by script
	remotes  map[string]string // the address that a command gave to each of git's remotes
}

// place is where a command stands.
type place struct {
	evidence.Step
	observed bool
}

// Signs returns the signs in an extension's commands, files and acts, worst first.
func Signs(ev *evidence.Evidence, acts act.List, ties *conduct.Server) []Sign {
	if ev.Extension == nil {
		return nil
	}
	j := &judge{
		ev: ev, acts: acts, ties: ties, byCall: map[int]act.List{}, standing: map[string]bool{}, remotes: map[string]string{},
	}
	for _, a := range acts {
		j.byCall[a.Call] = append(j.byCall[a.Call], a)
	}
	for _, step := range ev.Extension.Steps {
		j.readStep(step)
	}
	for _, c := range ev.Extension.Files {
		j.readFile(c)
	}
	if ev.Probe != nil {
		for i := range ev.Probe.Calls {
			j.watchCall(&ev.Probe.Calls[i])
		}
	}
	observedFirst := func(s Sign) int {
		if s.Observed {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(j.signs, func(a, b Sign) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), observedFirst(a)-observedFirst(b))
	})
	return j.signs
}

func (j *judge) add(at place, deed Deed, severity evidence.Severity, quote string, what finding.Text) {
	s := Sign{
		Deed: deed, Severity: severity, What: what, Observed: at.observed, File: at.File, Line: at.Line, Quote: quote,
	}
	for _, fact := range what.Facts() {
		if host, ok := fact.(finding.Host); ok {
			s.Host = string(host)
		}
	}
	j.signs = append(j.signs, s)
}

func (j *judge) readStep(step evidence.Step) {
	switch step.Language {
	case "":
		j.readScript(place{Step: step}, step.Command)
	case "powershell":
		j.readPowerShell(place{Step: step}, step.Command)
	}
}

// readScript judges the commands of a shell script.
func (j *judge) readScript(at place, script string) {
	calls := shellcalls.Of(script)
	fetched := map[string]string{}
	for _, call := range calls {
		here := at
		if at.Origin != evidence.StepHook {
			here.Line = max(at.Line, 1) + call.Line - 1
		}
		j.checkExecution(here, call, fetched)
		j.checkUpload(here, call)
		j.checkCommand(here, call)
	}
}
