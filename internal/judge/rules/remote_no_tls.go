package rules

import (
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "remote.no_tls",
	Summary: "A remote server is reached without TLS",
	Explain: `Anyone on the path to a plain HTTP endpoint can read what the agent sends, and rewrite the tool
descriptions and results that the model obeys. Loopback addresses are exempt.

It is high where credentials travel that way, and medium otherwise.`,
	Fix: "Use the server's https address, or reach it through a tunnel. " +
		"Replace any token that was sent in the clear.",
	Severity: evidence.High,
	OWASP:    []string{"MCP01:2025", "MCP07:2025"},
	Check:    checkRemoteTLS,
})

func checkRemoteTLS(f *Facts) []Finding {
	if f.Remote == nil || !f.Remote.PlainHTTP {
		return nil
	}
	out := Finding{
		Severity:   evidence.Medium,
		Confidence: finding.Confirmed,
		Title:      say("Is reached over plain HTTP"),
		Proofs:     []Proof{{Kind: finding.Network, Text: say("%s answered without TLS", f.Remote.URL)}},
	}
	if sent := f.Remote.Credentials; len(sent) > 0 {
		out.Severity, out.Title = evidence.High, say("Is sent credentials over plain HTTP")
		out.Proofs = append(out.Proofs, Proof{
			Kind: finding.Network, Text: say("each request carries %s", strings.Join(sent, " and ")),
		})
	}
	return []Finding{out}
}
