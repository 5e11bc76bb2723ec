package rules

import (
	"fmt"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "supply.typosquat",
	Summary: "The package's name imitates a popular server's",
	Explain: `Compares the package's name with a built-in list of popular MCP servers. A name that is one slip of the hand or eye away
(a letter swapped, doubled, missing or changed, look-alike characters, other punctuation) is high. A looser likeness, such as a
scope spelt out in an unscoped name, is medium. Packages under the same npm scope have the same owner, and are not compared.`,
	Fix:      "Check the name against the project's own documentation.",
	Severity: evidence.High,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check: func(f *Facts) []Finding {
		if f.Supply == nil || f.Supply.Lookalike == nil {
			return nil
		}
		like := f.Supply.Lookalike
		out := Finding{
			Severity: evidence.Medium, Confidence: finding.Weak, Subject: like.Of,
			Title: say("Its name resembles %s", like.Of),
			Fix: fmt.Sprintf("If you meant %s, correct the name. If this package has already run, replace your credentials.",
				like.Of),
			Proofs: []Proof{
				{Kind: finding.Package, Text: say("%s is not %s: %s", f.Supply.Name, like.Of, finding.Aside(like.How))},
			},
		}
		if like.Close {
			out.Severity, out.Confidence = evidence.High, finding.Strong
		}
		return []Finding{out}
	},
})
