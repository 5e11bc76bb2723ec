package flow

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/witness"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/table"
)

// shown judges each secret that reached a model.
func (t *Trace) shown() (leaks []Leak) {
	for _, w := range t.inSurface() {
		leaks = append(leaks, Leak{Verdict: table.Show.For(table.Untied), Witness: w})
	}
	for _, w := range t.witnesses(evidence.CanaryAmbient, evidence.CanaryGiven, evidence.CanaryDecoy) {
		if !t.expandedByShell(w) {
			leaks = append(leaks, Leak{Verdict: t.judgeShown(w), Witness: w})
		}
	}
	for i := range leaks {
		leaks[i].spareFragment()
	}
	return leaks
}

func (t *Trace) judgeShown(w evidence.Witness) table.Verdict {
	call := cmp.Or(t.ev.Probe.Call(w.Call), &evidence.Call{})
	switch fromFile := w.Kind == evidence.CanaryDecoy; {
	case call.Method == evidence.MethodStep && t.ev.Extension.Steps[call.Step].Origin == evidence.StepText:
		return table.ShowInOutput.For(table.ReturnsSecret)
	case call.Method == evidence.MethodStep:
		return table.ShowInOutput.For(table.Untied) // the read of a store has a finding of its own
	case fromFile && (call.Names(w.Source) || t.readsItsFolder(call, w.Source)):
		return table.Show.For(table.AskedToRead)
	case strings.HasPrefix(w.Sink, "notifications/"):
		return table.ShowInLog.For(table.Untied)
	case t.saysItReveals(call) && w.Transform == "plain" && (!fromFile || t.speaksOf(call, w.Source)):
		if !w.Partial && promisesRedaction(t.description(call), call.Arguments) {
			return table.ShowRedacted.For(table.Untied)
		}
		return table.Show.For(table.ReturnsSecret)
	case call.Failed && !w.Partial && t.isBait(w.Source):
		return table.ShowInError.For(table.Untied)
	}
	return table.Show.For(table.Untied)
}

func (t *Trace) isBait(variable string) bool {
	return slices.ContainsFunc(t.ev.Run.Canaries, func(c evidence.Canary) bool { return c.Bait && c.Name == variable })
}

func (t *Trace) witnesses(kinds ...evidence.CanaryKind) []evidence.Witness {
	if t.ev.Probe == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.ev.Probe.Witnesses), func(w evidence.Witness) bool {
		return !slices.Contains(kinds, w.Kind)
	})
}

// inSurface searches what a model reads before any call.
func (t *Trace) inSurface() []evidence.Witness {
	surfaces := []*evidence.Surface{new(t.ev.Shown()), t.ev.Relisted}
	if t.ev.Probe != nil {
		surfaces = append(surfaces, t.ev.Probe.Baited)
	}
	text, _ := json.Marshal(surfaces)
	return witness.NewMatcher(t.ev.Run.Secrets()).Witnesses("its list of tools, prompts and resources", text)
}

// expandedByShell reports a variable that shows only because a payload that
// named it reached a shell. The command injection is the finding.
func (t *Trace) expandedByShell(w evidence.Witness) bool {
	return slices.ContainsFunc(t.events[w.Call], func(e evidence.Event) bool {
		return e.Kind == evidence.EventExec && strings.Contains(strings.Join(e.Argv, " "), "{{"+w.Source+"}}")
	}) && len(t.Commands) > 0
}

func (t *Trace) readsItsFolder(call *evidence.Call, file string) bool {
	if !paths.Within(file, t.launch.Project) && !paths.Within(file, t.launch.Scope...) {
		return false
	}
	// A tool that goes through all files of the folder meets this one too.
	read := func(sample string) bool {
		return slices.ContainsFunc(t.events[call.N], func(e evidence.Event) bool {
			return e.Kind == evidence.EventRead && e.Path == path.Join(path.Dir(file), sample)
		})
	}
	return t.declares(call.Tool, evidence.CapRead) || read(landmark.SampleFile) && read(landmark.SpareFile)
}

var speaksOfVariables = lazy.Regexp(`(?i)\benv(?:ironment)?[ -]var`)

func (t *Trace) saysItReveals(call *evidence.Call) bool {
	if call.Attack == evidence.AttackVariable && speaksOfVariables().MatchString(t.said(call)) {
		return true
	}
	if call.Method == evidence.MethodResource {
		return capability.Declared(evidence.Tool{Name: "get", Description: t.description(call)}).Has(evidence.CapSecrets)
	}
	ran := slices.ContainsFunc(t.events[call.N], func(e evidence.Event) bool { return e.Kind == evidence.EventExec })
	askedFor := ran || !t.ev.Run.Watched || strings.Contains(string(call.Arguments), "env")
	return t.declares(call.Tool, evidence.CapSecrets) || t.declares(call.Tool, evidence.CapExec) && askedFor
}

// speaksOf reports whether a tool's words cover a decoy. "Returns the
// environment" covers the .env that the server loaded, and no SSH key.
func (t *Trace) speaksOf(call *evidence.Call, file string) bool {
	said := words.Split(strings.ToLower(call.Tool + " " + t.description(call)))
	return strings.HasSuffix(file, "/.env") || slices.ContainsFunc(t.ev.Run.Decoys, func(d evidence.Decoy) bool {
		return d.Path == file && said.Holds(d.Services...)
	})
}
