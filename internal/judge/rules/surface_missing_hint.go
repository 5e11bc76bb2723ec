package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "surface.missing_hint",
	Summary: "A powerful tool has neither `readOnlyHint` nor `destructiveHint`",
	Explain: `Agents use these annotations to decide when to ask before a call. This lists, once for each server, the tools that say they
run code, write files, delete or transfer, and give neither hint. The protocol tells agents to assume the worst of such a tool, so
it is information.`,
	Fix:      "Have your agent ask before it calls these tools. Their author can add the annotations.",
	Severity: evidence.Info,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Check:    checkMissingHints,
})

func checkMissingHints(f *Facts) []Finding {
	out := Finding{Severity: evidence.Info, Confidence: finding.Strong}
	var tools []string
	for i, power := range f.Powers {
		tool := f.Surface.Tools[i]
		tag, changes := changingTag(power.Declared)
		if changes && tool.Hints.ReadOnly == nil && tool.Hints.Destructive == nil {
			tools = append(tools, tool.Name)
			out.Proofs = append(out.Proofs, Proof{
				Kind: finding.Said, Text: say("%s (%s) %s", tool.Name, tag.Capability, tag.Reason),
			})
		}
		if len(tool.Raw) == 0 {
			out.Confidence = finding.Weak // read from source, where annotations may have been missed
		}
	}
	if len(tools) == 0 {
		return nil
	}
	out.Objects.Tools = tools
	out.Title = say("No annotation warns of %s", tools)
	return []Finding{out}
}

// changingTag returns the strongest tag by which a tool can change the user's machine or data.
func changingTag(tags evidence.Tags) (evidence.Tag, bool) {
	for _, c := range []evidence.Capability{evidence.CapDestructive, evidence.CapExec, evidence.CapWrite} {
		for _, tag := range tags {
			if tag.Capability == c {
				return tag, true
			}
		}
	}
	return evidence.Tag{}, false
}
