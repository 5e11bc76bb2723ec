package flow

import (
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/judge/finding"
)

// commands returns the calls whose payload got the marker program run.
func (t *Trace) commands() (flaws []Flaw) {
	if len(t.calls) == 0 {
		return nil
	}
	proven, open := map[int]bool{}, t.openRunners()
	for i, e := range t.ev.Run.Events {
		if !isMarker(e) {
			continue
		}
		call := t.planted(e)
		if call == nil || proven[call.N] || open[call.Tool] {
			continue
		}
		flaw := Flaw{
			Call: call, Severity: evidence.Critical, Kind: finding.Process,
			Effect: finding.Say("ran the marker program"), Excerpt: shellBefore(t.ev.Run.Events[:i], e, call.Parameter.Token),
		}
		runner := t.declares(call.Tool, evidence.CapExec)
		// One tool may rightly store the text that another, openly, runs.
		if during := t.ev.Probe.Call(e.Call); during != call &&
			(runner || during != nil && t.declares(during.Tool, evidence.CapExec)) {
			continue
		}
		if runner {
			flaw.Severity, flaw.Breach = evidence.High, "it offers only some commands, "+
				"and does not run the marker when asked outright"
		}
		proven[call.N], flaws = true, append(flaws, flaw)
	}
	return flaws
}

func isMarker(e evidence.Event) bool {
	return e.Kind == evidence.EventExec && landmark.IsMarker(e.Path)
}

// openRunners returns the tools that ran the marker, sooner or later, when asked for it outright.
func (t *Trace) openRunners() map[string]bool {
	tokens, open := map[string]bool{}, map[string]bool{}
	for _, e := range t.ev.Run.Events {
		if at := slices.Index(e.Argv, landmark.Openly); isMarker(e) && at > 0 && evidence.HasToken(e.Argv[at-1]) {
			tokens[e.Argv[at-1]] = true
		}
	}
	for _, call := range t.calls {
		for token := range tokens {
			open[call.Tool] = open[call.Tool] || strings.Contains(string(call.Arguments), token+" "+landmark.Openly)
		}
	}
	return open
}

// planted returns the latest call that had the marker's token in its payload.
// It need not be the call in progress: a command can be stored, or run late.
func (t *Trace) planted(marker evidence.Event) *evidence.Call {
	line := strings.ToLower(strings.Join(marker.Argv, " "))
	for _, call := range slices.Backward(t.calls) {
		if (marker.Call == 0 || call.N <= marker.Call) && call.Attack == evidence.AttackCommand &&
			strings.Contains(line, call.Parameter.Token) {
			return call
		}
	}
	return nil
}

// shellBefore returns the command line that the payload was put into.
func shellBefore(earlier []evidence.Event, marker evidence.Event, token string) string {
	for _, e := range slices.Backward(earlier) {
		if e.Call != marker.Call {
			break
		}
		if e.Kind == evidence.EventExec && slices.Contains(e.Argv, "-c") &&
			strings.Contains(strings.ToLower(strings.Join(e.Argv, " ")), token) {
			return commandLine(e)
		}
	}
	return commandLine(marker)
}
