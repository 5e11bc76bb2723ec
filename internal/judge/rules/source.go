package rules

import (
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/finding"
)

func (r *Rule) readsSinks() bool { return finding.Family(r.ID) == "source" }

// shippedSinks returns the sinks of the given kinds, but for those in tests and examples.
func shippedSinks(f *Facts, kinds ...evidence.SinkKind) (sinks []evidence.Sink) {
	if f.Source == nil {
		return nil
	}
	for _, s := range f.Source.Sinks {
		if s.Shipped && slices.Contains(kinds, s.Kind) {
			sinks = append(sinks, s)
		}
	}
	return sinks
}

// ownSinks is shippedSinks without the libraries that were bundled in.
func ownSinks(f *Facts, kinds ...evidence.SinkKind) []evidence.Sink {
	return slices.DeleteFunc(shippedSinks(f, kinds...), func(s evidence.Sink) bool { return s.Vendored })
}

// sinkProofs cites each sink once.
func sinkProofs(sinks []evidence.Sink) (proofs []Proof) {
	for _, same := range groupBy(sinks, func(s evidence.Sink) string { return fmt.Sprint(s.File, s.Line, sinkText(s)) }) {
		s := same[0]
		proofs = append(proofs, Proof{Kind: finding.Source, Text: sinkText(s), File: s.File, Line: s.Line})
	}
	return proofs
}

func sinkText(s evidence.Sink) finding.Text {
	switch {
	case s.Store != "" && s.SentAt != "":
		return say("reads ~/%s: %s; the contents go into a request%s at %s", s.Store, s.Text, toHost(s),
			finding.Aside(s.SentAt))
	case s.Store != "":
		return say("reads ~/%s: %s", s.Store, s.Text)
	case s.Path != nil:
		return say("%s: %s", strings.Join(s.Path, " → "), s.Text)
	}
	return say("%s", s.Text)
}

func toHost(s evidence.Sink) finding.Text {
	if s.Host == "" {
		return finding.Text{}
	}
	return say(" to %s", finding.Host(s.Host))
}

// sinkFinding makes one finding of all the sinks, or none if there are none.
func sinkFinding(sinks []evidence.Sink, severity evidence.Severity, title finding.Text) []Finding {
	if len(sinks) == 0 {
		return nil
	}
	out := Finding{Severity: severity, Confidence: finding.Strong, Title: title, Proofs: sinkProofs(sinks)}
	for _, s := range sinks {
		if s.Store != "" {
			out.Objects.Paths = append(out.Objects.Paths, "~/"+s.Store)
		}
		if s.Host != "" {
			out.Objects.Hosts = append(out.Objects.Hosts, s.Host)
		}
	}
	return []Finding{out}
}

// argumentFindings reports each tool that lets an unchecked argument reach a
// sink of these kinds without offering to run what it is given.
func argumentFindings(f *Facts, title string, kinds ...evidence.SinkKind) (findings []Finding) {
	byTool := map[string][]evidence.Sink{}
	var tools []string
	for _, s := range ownSinks(f, kinds...) {
		if s.Path == nil || s.Checked {
			continue
		}
		if byTool[s.Tool] == nil {
			tools = append(tools, s.Tool)
		}
		byTool[s.Tool] = append(byTool[s.Tool], s)
	}
	for _, tool := range tools {
		if offersExec(f, tool) {
			continue
		}
		sinks := byTool[tool]
		out := sinkFinding(sinks, evidence.High, say(title, sinks[0].Path[0]))[0]
		named := slices.ContainsFunc(sinks, func(s evidence.Sink) bool { return s.Argument != "" })
		if !named || f.Probe != nil && slices.Contains(f.Probe.Exercised, tool) {
			out.Severity, out.Confidence = evidence.Medium, finding.Weak
		}
		out.Tool = tool
		findings = append(findings, out)
	}
	return findings
}

func offersExec(f *Facts, name string) bool {
	return f.Power(name).Declared.Has(evidence.CapExec) ||
		slices.ContainsFunc(slices.Concat(f.Source.Tools, f.Source.Optional), func(tool evidence.Tool) bool {
			return tool.Name == name && capability.Declared(tool).Has(evidence.CapExec)
		})
}
