package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "supply.deprecated",
	Summary:  "The publisher has deprecated or withdrawn this release",
	Explain:  "The registry marks the release as deprecated or yanked. It is unlikely to get security fixes.",
	Fix:      "Move to the release or the package that the publisher recommends.",
	Severity: evidence.Low,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check: func(f *Facts) []Finding {
		if f.Artifact == nil || !f.Artifact.Published || f.Artifact.Deprecated == "" {
			return nil
		}
		return []Finding{{
			Severity: evidence.Low, Confidence: finding.Strong, Title: say("This release is deprecated"),
			Proofs: []Proof{
				{Kind: finding.Package, Text: say("the registry says: %s", finding.Long{Text: f.Artifact.Deprecated, Shown: 300})},
			},
		}}
	},
})
