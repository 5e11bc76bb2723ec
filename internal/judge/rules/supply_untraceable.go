package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "supply.untraceable",
	Summary: "A published package names no repository or no licence",
	Explain: `Without a repository there is no source to compare the package with, and without a provenance attestation nothing shows
that it was built from that source. A missing repository or licence is information, and both together are low. Most packages, and
all on some mirrors, lack provenance, so that is noted only beside one of these. Local code is not checked.`,
	Fix:      "Prefer a release with a repository and provenance, and pin the one that you reviewed with `belljar pin`.",
	Severity: evidence.Low,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check:    checkUntraceable,
})

func checkUntraceable(f *Facts) []Finding {
	if f.Artifact == nil || !f.Artifact.Published || f.Supply == nil || f.Supply.Manifest == "" {
		return nil
	}
	out := Finding{Severity: evidence.Info, Confidence: finding.Strong}
	var lacks []string
	note := func(missing bool, what string, proof finding.Text) {
		if missing {
			lacks = append(lacks, "no "+what)
			out.Proofs = append(out.Proofs, Proof{Kind: finding.Package, Text: proof})
		}
	}
	note(f.Supply.Repository == "", "repository", say("%s names no source repository", f.Supply.Manifest))
	note(f.Supply.License == "", "licence", say("%s names no licence, and there is no licence file", f.Supply.Manifest))
	if len(lacks) == 2 {
		out.Severity = evidence.Low
	}
	if len(lacks) == 0 {
		return nil
	}
	note(!f.Artifact.Provenance, "provenance",
		say("the registry offers no provenance attestation for %s", f.Artifact.Version))
	out.Title = say("The package has %s", lacks)
	return []Finding{out}
}
