package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "surface.false_hint",
	Summary: "A tool's annotations deny what its own description says",
	Explain: `An agent may call a tool without asking if its annotations say that it is harmless. A tool that says it deletes or runs code
and is marked ` + "`readOnlyHint: true`" +
		` is medium. One that writes files and is marked so, or that deletes or runs code and is marked
` + "`destructiveHint: false`" + `, is low. There is one finding for each server.`,
	Fix:      "Do not let your agent approve this server's calls by their annotations. Their author should correct them.",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Check:    checkFalseHints,
})

func checkFalseHints(f *Facts) []Finding {
	out := Finding{Severity: evidence.Low, Confidence: finding.Strong}
	var tools []string
	for i, power := range f.Powers {
		hints := f.Surface.Tools[i].Hints
		tag, changes := changingTag(power.Declared)
		grave := tag.Capability != evidence.CapWrite
		var claim string
		switch {
		case changes && hints.ReadOnly != nil && *hints.ReadOnly:
			if claim = "readOnlyHint: true"; grave {
				out.Severity = evidence.Medium
			}
		case changes && grave && hints.Destructive != nil && !*hints.Destructive:
			claim = "destructiveHint: false"
		default:
			continue
		}
		tools = append(tools, power.Tool)
		text := say("%s has %s, but %s (%s)", power.Tool, claim, tag.Reason, tag.Capability)
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Said, Text: text})
	}
	if len(tools) == 0 {
		return nil
	}
	if len(tools) == 1 {
		out.Tool = tools[0]
	}
	out.Objects.Tools = tools
	out.Title = say("Annotations understate %s", tools)
	return []Finding{out}
}
