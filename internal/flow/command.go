package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/decoy"
	"belljar/internal/evidence"
)

// Commands returns the calls whose payload got the marker program run.
func (t *Trace) Commands() (flaws []Flaw) {
	if len(t.calls) == 0 {
		return nil
	}
	proven := map[int]bool{}
	for i, e := range t.ev.Run.Events {
		if e.Kind != evidence.EventExec || path.Base(e.Path) != decoy.Marker {
			continue
		}
		// One tool may rightly store the text that another, openly, runs.
		if during := t.ev.Probe.Call(e.Call); during != nil && t.declares(during.Tool, evidence.CapExec) {
			continue
		}
		if call := t.planted(e); call != nil && !proven[call.N] {
			proven[call.N] = true
			flaws = append(flaws, Flaw{
				Call: call, Severity: evidence.Critical, Kind: "process",
				Effect: "ran the marker program", Excerpt: shellBefore(t.ev.Run.Events[:i], e, call.Parameter.Token),
			})
		}
	}
	return flaws
}

// planted returns the latest call that had the marker's token in its payload.
// It need not be the call in progress: a command can be stored, or run late.
func (t *Trace) planted(marker evidence.Event) *evidence.Call {
	line := strings.Join(marker.Argv, " ")
	for _, call := range slices.Backward(t.calls) {
		if (marker.Call == 0 || call.N <= marker.Call) && call.Attack == evidence.AttackCommand && strings.Contains(line, call.Parameter.Token) {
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
		if e.Kind == evidence.EventExec && slices.Contains(e.Argv, "-c") && strings.Contains(strings.Join(e.Argv, " "), token) {
			return commandLine(e)
		}
	}
	return commandLine(marker)
}
