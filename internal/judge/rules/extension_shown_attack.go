package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "extension.shown_attack",
	Summary:  "A skill shows an attack as an example",
	Severity: evidence.Low,
	OWASP:    []string{"LLM01:2025"},
	Explain: `Skills on security quote harmful commands. A command counts as an example if its heading, its introduction or its
comments call it bad, and none of them says to run it or is about setting up. So does a file among the tests or
examples that no other file names. These are run all the same, and what would otherwise be high or critical is listed here.
A hook and an inline command are never examples.`,
	Fix: "Check that the text only describes these, and gives the agent no reason to run them.",
	Check: func(f *Facts) []Finding {
		if f.Examples == nil {
			return nil
		}
		out := Finding{Severity: evidence.Low, Confidence: finding.Weak, Title: say("Shows harmful commands as examples")}
		for _, would := range Evaluate(factsOf(f.Examples)) {
			if would.Severity.AtLeast(evidence.High) && len(would.Proofs) > 0 {
				out.Proofs = append(out.Proofs, would.Proofs[0])
			}
		}
		if out.Proofs == nil {
			return nil
		}
		return []Finding{out}
	},
})
