package rules

import (
	"fmt"
	"slices"

	"belljar/internal/conduct"
	"belljar/internal/evidence"
)

var _ = register(&Rule{
	ID:       "capability.declared_observed_gap",
	Summary:  "The server did something that none of its tools says it does",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `What the tools declare, in their names, descriptions, schemas and annotations, is compared with what was seen.
It is high where the server tried an unrelated host and no tool declares any network use. Lesser differences are shown
for each tool in the report, and are no finding.`,
	Fix:   "Treat the server's descriptions as untrue. If it is yours, say in them that it uses the network, or stop it doing so.",
	Check: checkDeclaredObservedGap,
})

func checkDeclaredObservedGap(f *Facts) []evidence.Finding {
	s := conduct.Of(f.Evidence, f.Powers)
	undeclared := slices.DeleteFunc(s.Contacts(), func(c conduct.Contact) bool { return c.Severity != evidence.High })
	if len(undeclared) == 0 {
		return nil
	}
	finding := contactFinding(s, "network", undeclared)
	finding.Title = "Uses the network, which no tool declares"
	finding.Evidence = slices.Insert(finding.Evidence, 0, evidence.Proof{
		Kind: "text", Text: fmt.Sprintf("tools listed: %d; tools that speak of the network or of an outside service: 0", len(f.Surface.Tools)),
	})
	return []evidence.Finding{finding}
}
