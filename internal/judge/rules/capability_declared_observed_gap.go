package rules

import (
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "capability.declared_observed_gap",
	Summary:  "The server did something that none of its tools says it does",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `What the tools declare, in their names, descriptions, schemas and annotations, is compared with what was seen.
It is high where the server tried an unrelated host and no tool declares any network use. A tool marked readOnlyHint
that wrote is medium for the user's files and low for others; caches, logs and scratch files do not count. Lesser differences are shown
for each tool in the report, and are no finding.`,
	Fix: "Treat the server's descriptions as untrue. If it is yours, say in them that it uses the network, " +
		"or stop it doing so.",
	Check: func(f *Facts) []Finding { return append(undeclaredNetwork(f), readOnlyWrites(f)...) },
})

func undeclaredNetwork(f *Facts) []Finding {
	undeclared := slices.DeleteFunc(slices.Clone(f.Conduct.Contacts), func(c conduct.Contact) bool {
		return c.Severity() != evidence.High
	})
	if len(undeclared) == 0 || f.Extension != nil { // it has no tools that could declare it
		return nil
	}
	out := contactFinding("network", undeclared)
	out.Title = say("Uses the network, which no tool declares")
	out.Proofs = slices.Insert(out.Proofs, 0, Proof{
		Kind: finding.Said,
		Text: say("tools listed: %d; tools that speak of the network or of an outside service: 0", len(f.Surface.Tools)),
	})
	return []Finding{out}
}

func readOnlyWrites(f *Facts) (findings []Finding) {
	for _, write := range f.Flow.ReadOnlyWrites {
		out := Finding{
			Severity: write.Severity, Confidence: finding.Confirmed, Tool: write.Call.Tool, Subject: "read-only",
			Title:   say("Writes files, though it is marked readOnlyHint"),
			Fix:     "Do not let your agent approve this tool unasked. If it is yours, remove the hint, or stop it writing.",
			Objects: finding.Objects{Paths: []string{f.Launch.Short(write.File)}},
			Proofs:  []Proof{{Kind: write.Kind, Text: write.Effect}},
		}
		setWitness(&out, write.Call, evidence.Witness{Source: "readOnlyHint", Sink: string(write.Kind)})
		findings = append(findings, out)
	}
	return findings
}
