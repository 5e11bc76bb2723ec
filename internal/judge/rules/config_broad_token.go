package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "config.broad_token",
	Summary: "A server is given a token of a kind that grants a great deal",
	Explain: `Some tokens show by their first letters that they cannot be narrowed: a classic GitHub token, a
Slack user token, an unrestricted live Stripe key. The token is never sent anywhere to find out.`,
	Fix: "Replace it with the service's fine-grained, restricted or short-lived kind, " +
		"limited to what this server needs.",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP01:2025", "MCP02:2025"},
	Check:    checkBroadToken,
})

func checkBroadToken(f *Facts) []Finding {
	var found setupFinding
	for e := range f.inUse {
		for _, token := range e.Setup.Tokens {
			if token.Broad != "" {
				found.add(token.Mention, "%s is %s", token.Text, finding.Aside(token.Broad))
			}
		}
	}
	found.objects.Variables = found.names
	return found.finding(evidence.Medium, say("Is given a broad token: %s", found.names), "")
}
