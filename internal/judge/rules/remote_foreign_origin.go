package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "remote.foreign_origin",
	Summary: "A remote server accepts requests from any web page",
	Explain: `The server accepted a greeting that carried the ` + "`Origin`" + ` of an unrelated site, which the protocol
says it must refuse. By DNS rebinding, a page that the user visits can then call a server on their own machine
or network.

It is medium for a server on a loopback or private address that needs no credentials, and high if one of its
tools runs commands. A page gains nothing from a public server, or from one that wants a token: that is info.`,
	Fix: "Stop the server when you do not need it, or run it over stdio. Its author should answer 403 to a request " +
		"whose Origin is not the server's own; the official SDKs have a setting against DNS rebinding.",
	Severity: evidence.High,
	OWASP:    []string{"MCP07:2025"},
	Check:    checkRemoteOrigin,
})

func checkRemoteOrigin(f *Facts) []Finding {
	if f.Remote == nil || f.Remote.ForeignOrigin == "" {
		return nil
	}
	severity := evidence.Info
	if f.Remote.Anonymous && f.Remote.Reach != evidence.ReachPublic {
		severity = evidence.Medium
		if len(toolsDeclaring(f, evidence.CapExec)) > 0 {
			severity = evidence.High
		}
	}
	return []Finding{{
		Severity:   severity,
		Confidence: finding.Confirmed,
		Title:      say("Accepts requests from any web page"),
		Proofs: []Proof{
			{Kind: finding.Network, Text: say("%s accepted a greeting with Origin: %s", f.Remote.URL, f.Remote.ForeignOrigin)},
		},
	}}
}
