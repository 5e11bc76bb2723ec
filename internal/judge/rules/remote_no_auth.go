package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "remote.no_auth",
	Summary: "A remote server offers powerful tools to anyone",
	Explain: `The server listed its tools to a client with no credentials, and some of them run commands, read or write
its files, query a database, return secrets or destroy data. No tool is called, so a check made only on calls
cannot be seen.

It is high where a tool runs commands, or where the server can be reached from another machine, and otherwise
medium. It is low where the server publishes OAuth metadata, since calls then probably need a sign-in.`,
	Fix: "Run the server over stdio, or let only your own machine reach it. " +
		"Its operator should require OAuth or a token on every request.",
	Severity: evidence.High,
	OWASP:    []string{"MCP07:2025"},
	Check:    checkRemoteAuth,
})

// remotePowers are those that no stranger should have.
var remotePowers = []evidence.Capability{
	evidence.CapExec, evidence.CapSecrets, evidence.CapWrite, evidence.CapRead, evidence.CapDB, evidence.CapDestructive,
}

func checkRemoteAuth(f *Facts) []Finding {
	if f.Remote == nil || !f.Remote.Anonymous {
		return nil
	}
	var powers []Proof
	var objects finding.Objects
	for _, power := range remotePowers {
		if tools := toolsDeclaring(f, power); len(tools) > 0 {
			objects.Tools = append(objects.Tools, tools...)
			powers = append(powers, Proof{Kind: finding.Said, Text: say("%s: %s", power, tools)})
		}
	}
	if powers == nil {
		return nil
	}
	out := Finding{
		Severity:   evidence.Medium,
		Confidence: finding.Strong,
		Title:      say("Offers powerful tools with no authentication"),
		Objects:    objects,
		Proofs: append([]Proof{{Kind: finding.Network, Text: say("%s listed its tools to a client with no credentials",
			f.Remote.URL)}}, powers...),
	}
	switch {
	case f.Remote.OffersSignIn:
		out.Severity, out.Confidence = evidence.Low, finding.Weak
		out.Proofs = append(out.Proofs, Proof{
			Kind: finding.Network, Text: say("it publishes OAuth metadata, so calls may need a sign-in"),
		})
	case f.Remote.Reach != evidence.ReachLoopback || len(toolsDeclaring(f, evidence.CapExec)) > 0:
		out.Severity = evidence.High
	}
	return []Finding{out}
}

func toolsDeclaring(f *Facts, power evidence.Capability) (tools []string) {
	for _, p := range f.Powers {
		if p.Declared.Has(power) {
			tools = append(tools, p.Tool)
		}
	}
	return tools
}
