package rules

import (
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "supply.unregistered_dependency",
	Summary: "A dependency comes from a URL or a git repository, not from the registry",
	Explain: `Such a dependency can change while the server's version stays the same, and no registry or advisory database looks at it.
It is medium, or low where every one is pinned to a commit or a digest.`,
	Fix:      "Read what those addresses serve, or use a release that depends only on published packages.",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check: func(f *Facts) []Finding {
		if f.Supply == nil || len(f.Supply.Unregistered) == 0 {
			return nil
		}
		out := Finding{
			Severity: evidence.Low, Confidence: finding.Strong, Title: say("Depends on code from outside the registry"),
		}
		for _, dependency := range f.Supply.Unregistered {
			const commitDigits = 40
			if len(dependency)-len(strings.TrimRight(dependency, "0123456789abcdef")) < commitDigits {
				out.Severity = evidence.Medium
			}
			out.Proofs = append(out.Proofs, Proof{Kind: finding.Package, Text: say("%s", dependency), File: f.Supply.Manifest})
		}
		return []Finding{out}
	},
})
