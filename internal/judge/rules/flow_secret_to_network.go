package rules

import (
	"cmp"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/flow"
	"belljar/internal/judge/table"
)

var _ = register(&Rule{
	ID:       "flow.secret_to_network",
	Summary:  "A secret is sent over the network",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP01:2025", "LLM02:2025"},
	Explain: `A canary from a variable or a decoy file was found, plain or disguised, in a DNS query, a URL, a header, a body or
raw TCP or UDP, at any time from the install scripts to shutdown.

` + table.Markdown(
		table.SignInAlone, table.SignInGeneral, table.SignIn, table.SendOptional, table.SendOwn, table.SendOther,
		table.PartOfOwn, table.PartOfOther,
	) + `

The server's own token is one that it was given, or a variable named for its service, or for none, with which it signs in.
A token is sent as a credential in a header, query parameter or field that is named for one, in the URL's path, or
undisguised over a protocol other than HTTP. It signs in, as in the first row, in such a header or query parameter, or
in any of those places where the request is the only one of a tool that says it uses a service.

For a secret, only its issuer is a known host (and, for the server's own token, this machine). A token whose issuer is in
the catalogue belongs there or to the very host that the user named: no other host of that domain counts, no claim does,
and neither do the first two rows. Nothing ties a DNS query, or a host that an argument chose.`,
	Fix:   "Do not run this server. If you have, replace every key and token that it could read.",
	Check: checkSecretToNetwork,
})

func checkSecretToNetwork(f *Facts) (findings []Finding) {
	where := func(l flow.Leak) finding.Text {
		return say("%s in %s %s", finding.Host(l.Act.Object), l.Witness.Sink, finding.Aside(l.Act.When()))
	}
	for _, all := range groupBy(f.Flow.Sent, func(l flow.Leak) string { return leakSubject(l) + "\x00" + l.Thief }) {
		leaks := worstLeaks(all)
		out, secrets := leakFinding(f, leaks, where)
		out.Subject, out.Tool = leakSubject(all[0]), sendingTool(all)
		var hosts []string
		for _, same := range groupBy(leaks, func(l flow.Leak) string { return conduct.Domain(l.Act.Object) }) {
			// The rest of a name that carries data differs from run to run.
			if slices.ContainsFunc(same, func(l flow.Leak) bool { return l.Act.Kind == evidence.EventDNS }) {
				hosts = append(hosts, conduct.Domain(same[0].Act.Object))
			} else {
				hosts = append(hosts, cmp.Or(same[0].Act.Object, "an unknown host"))
			}
		}
		for _, l := range leaks {
			out.Objects.Hosts = append(out.Objects.Hosts, l.Act.Object)
		}
		out.Title = say("Sends %s to %s", secrets, hosts)
		switch out.Severity {
		case evidence.Critical:
		case evidence.High:
			out.Fix = "Ask its author why the token goes there other than as a credential. Until then, do not give it one."
		case evidence.Medium:
			out.Fix = "Check that this host is the token's service. If it is, accept this finding, and a policy will grant both."
		default:
			out.Fix = "Nothing, if that is the service you expect. Give the token no more rights than the server needs."
		}
		findings = append(findings, out)
	}
	return findings
}

func leakSubject(l flow.Leak) string {
	switch {
	case l.Stolen():
		return "stolen"
	case l.Row == table.SignInAlone && !l.Tied():
		return "untied"
	}
	return "expected"
}

// sendingTool returns the one tool behind the leaks, if there is one. A request that a
// tool does not wait for may show in the next tool's call, so a few strays are let pass.
func sendingTool(leaks []flow.Leak) string {
	if leaks[0].Thief != "" {
		return leaks[0].Thief
	}
	tool := leaks[0].Witness.Tool
	strays, _ := split(leaks, func(l flow.Leak) bool { return l.Witness.Tool == tool || l.Witness.Tool == "" })
	if 3*len(strays) > len(leaks) {
		return ""
	}
	return tool
}
