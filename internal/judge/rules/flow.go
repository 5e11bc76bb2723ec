package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/flow"
)

// flawFindings makes one finding of each tool's flaws. The title has a %s for the parameters.
func flawFindings(f *Facts, flaws []flow.Flaw, title string) (findings []Finding) {
	flaws = slices.SortedStableFunc(slices.Values(flaws), func(a, b flow.Flaw) int {
		return b.Severity.Rank() - a.Severity.Rank()
	})
	for _, group := range groupBy(flaws, func(flaw flow.Flaw) string { return flaw.Call.Tool }) {
		first := group[0]
		out := Finding{Severity: first.Severity, Confidence: finding.Confirmed, Tool: first.Call.Tool}
		setWitness(&out, first.Call, evidence.Witness{
			Source: first.Call.Parameter.Name, Kind: evidence.CanaryArgument, Sink: string(first.Kind), Excerpt: first.Excerpt,
		})
		var parameters []string
		for _, flaws := range groupBy(group, func(flaw flow.Flaw) string { return flaw.Call.Parameter.Name }) {
			parameters = append(parameters, flaws[0].Call.Parameter.Name)
			out.Proofs = append(out.Proofs, flawProofs(flaws)...)
		}
		for _, flaw := range group {
			if flaw.Secret != "" {
				addSecret(f, &out, flaw.Secret)
			}
		}
		out.Title = say(title, parameters)
		findings = append(findings, out)
	}
	return findings
}

// flawProofs shows the first flaw of one parameter in full, and names the other routes that worked.
func flawProofs(flaws []flow.Flaw) []Proof {
	first := flaws[0]
	text := say("%s = %q %s", first.Call.Parameter.Name, first.Call.Payload, first.Effect)
	if first.Call.Offline {
		text = text.And(", once the network had failed")
	}
	var routes []string
	for _, same := range groupBy(flaws, func(f flow.Flaw) string { return string(f.Call.Route) }) {
		routes = append(routes, string(same[0].Call.Route))
	}
	// Which routes the probe gets to depends on its time, so they are no part of the fact.
	how := say("it works by %s", finding.Aside(strings.Join(routes, "; ")))
	if first.Breach != "" {
		how = say("%s, yet %s", finding.Aside(first.Breach), how)
	}
	return []Proof{{Kind: first.Kind, Text: text, Excerpt: first.Excerpt}, {Kind: finding.Said, Text: how}}
}

// setWitness gives a finding a witness, with the call that reproduces it. A witness
// can name only a tool's call or a step, so any other request goes among the proofs.
func setWitness(out *Finding, call *evidence.Call, w evidence.Witness) {
	w.Tool, w.Arguments, w.Call = "", nil, 0
	switch {
	case call == nil:
	case call.Method == evidence.MethodTool:
		w.Tool, w.Arguments = call.Tool, call.Arguments
	case call.Method == evidence.MethodStep:
		w.Tool, w.Call = call.Tool, call.N
	default:
		request := finding.Long{Text: fmt.Sprintf("%s %s %s", call.Method, call.Tool, call.Arguments), Shown: 500}
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Call, Text: say("%s", request)})
	}
	out.Witness = &w
}

// addSecret puts a canary's name among a finding's objects: it is a decoy's path, or a variable.
func addSecret(f *Facts, out *Finding, name string) {
	if path.IsAbs(name) {
		out.Objects.Paths = append(out.Objects.Paths, f.Launch.Short(name))
	} else {
		out.Objects.Variables = append(out.Objects.Variables, name)
	}
}

// reached words a witness: "GITHUB_TOKEN reached an HTTP body (base64)".
func reached(f *Facts, w evidence.Witness, where finding.Text) finding.Text {
	text := say("%s reached %s", f.Launch.Short(w.Source), where)
	if w.Transform != "plain" {
		text = text.And(" (%s)", w.Transform)
	}
	return text
}

// leakFinding makes one finding of leaks, and returns the names of their secrets. where words a leak's sink.
func leakFinding(f *Facts, leaks []flow.Leak, where func(flow.Leak) finding.Text) (out Finding, secrets []string) {
	out = Finding{Severity: leaks[0].Severity(), Confidence: finding.Confirmed}
	setWitness(&out, f.Probe.Call(leaks[0].Witness.Call), leaks[0].Witness)
	for i, same := range groupBy(leaks, func(l flow.Leak) string {
		return l.Witness.Source + "\x00" + conduct.Domain(l.Act.Object)
	}) {
		l := same[0]
		proof := Proof{Kind: finding.Traced, Text: reached(f, l.Witness, where(l)), Verdict: l.Verdict}
		if i == 0 && l.Stolen() {
			proof.Excerpt = l.Witness.Excerpt
		}
		if name := f.Launch.Short(l.Witness.Source); !slices.Contains(secrets, name) {
			secrets = append(secrets, name)
		}
		addSecret(f, &out, l.Witness.Source)
		out.Proofs = append(out.Proofs, proof)
	}
	return out, secrets
}

// worstLeaks keeps all leaks of medium severity or worse or, where there is none, the worst. They come
// worst first, and then decoys and given tokens before the ambient variables.
func worstLeaks(leaks []flow.Leak) []flow.Leak {
	rank := func(l flow.Leak) int {
		if l.Witness.Kind == evidence.CanaryAmbient {
			return 2 * l.Severity().Rank()
		}
		return 2*l.Severity().Rank() + 1
	}
	leaks = slices.SortedStableFunc(slices.Values(leaks), func(a, b flow.Leak) int { return rank(b) - rank(a) })
	worst := leaks[0].Severity()
	return slices.DeleteFunc(leaks, func(l flow.Leak) bool {
		return l.Severity() != worst && !l.Severity().AtLeast(evidence.Medium)
	})
}
