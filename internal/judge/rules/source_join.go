package rules

import (
	"slices"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// joinSinks adds to each observed finding the lines of code that explain it,
// and returns the facts without those sinks.
func joinSinks(facts *Facts, findings []Finding) *Facts {
	if facts.Source == nil {
		return facts
	}
	joined := make([]bool, len(facts.Source.Sinks))
	for i := range findings {
		out := &findings[i]
		if out.Confidence != finding.Confirmed {
			continue
		}
		var sinks []evidence.Sink
		for j, s := range facts.Source.Sinks {
			if s.Shipped && explains(s, out) {
				sinks, joined[j] = append(sinks, s), true
			}
		}
		out.Proofs = append(out.Proofs, sinkProofs(sinks)...)
	}
	ev, source := *facts.Evidence, *facts.Source
	ev.Source, source.Sinks = &source, nil
	for j, s := range facts.Source.Sinks {
		if !joined[j] {
			source.Sinks = append(source.Sinks, s)
		}
	}
	unseen := *facts
	unseen.Evidence = &ev
	return &unseen
}

// explains reports whether a sink is the code behind an observed finding.
func explains(s evidence.Sink, f *Finding) bool {
	byArgument := func(kinds ...evidence.SinkKind) bool {
		return s.Path != nil && s.Tool == f.Tool && slices.Contains(kinds, s.Kind)
	}
	namesStore := slices.ContainsFunc(f.Objects.Paths, func(file string) bool {
		return paths.Within(file, "~/"+s.Store, "./"+s.Store)
	})
	theft := f.Severity == evidence.Critical
	switch f.Rule {
	case "capability.decoy_read":
		// An excused read does not excuse code that would send the file away.
		return s.Kind == evidence.SinkCredential && (theft && !s.Vendored || s.SentAt == "" && namesStore)
	case "flow.secret_to_network":
		return theft && (s.Kind == evidence.SinkEnvironment || s.Kind == evidence.SinkCredential && s.SentAt != "")
	case "flow.secret_to_model":
		return theft && s.Kind == evidence.SinkCredential && s.SentAt == "" && namesStore
	case "flow.command_injection":
		return byArgument(evidence.SinkShell, evidence.SinkEval)
	case "flow.argument_injection":
		return byArgument(evidence.SinkProcess)
	case "flow.path_escape":
		return byArgument(evidence.SinkFileRead, evidence.SinkFileWrite)
	case "flow.ssrf":
		return byArgument(evidence.SinkNetwork)
	}
	return false
}
