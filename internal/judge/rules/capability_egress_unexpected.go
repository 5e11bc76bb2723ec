package rules

import (
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/table"
)

var _ = register(&Rule{
	ID:       "capability.egress_unexpected",
	Summary:  "The server tried to reach a host that no argument named",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "MCP08:2025", "LLM02:2025"},
	Explain: `Every DNS look-up and connection attempt is recorded, from install scripts to shutdown.

` + table.Markdown(table.Contact, table.ContactUndeclared, table.ContactUndisclosed) + `

A host is tied by the user where an argument or variable names it, or a URL of its domain. This machine, package registries,
the usual hosts of install scripts' downloads and the issuer of the server's token are known. A host is claimed where the
server's descriptions or home page name its whole domain, where the server or its token is named after the domain's owner,
or where only tools contact it that declare network use and have no such host.
What a dependency's install script downloads is at most medium.`,
	Fix: "Find out what is sent there, and whether it can be switched off. " +
		"'belljar run' blocks every host that the policy does not name.",
	Check: checkEgress,
})

func checkEgress(f *Facts) (findings []Finding) {
	unrelated, tied := split(f.Conduct.Contacts, func(c conduct.Contact) bool { return c.Tied() })
	if len(unrelated) > 0 {
		out := contactFinding("unrelated", unrelated)
		out.Title = out.Title.And(", unrelated to what it offers")
		findings = append(findings, out)
	}
	if len(tied) > 0 {
		out := contactFinding("expected", tied)
		out.Fix = "Nothing, if you expect this. 'belljar policy' grants the hosts that it needs, and no others."
		findings = append(findings, out)
	}
	return findings
}

func contactFinding(subject string, contacts []conduct.Contact) Finding {
	slices.SortStableFunc(contacts, func(a, b conduct.Contact) int { return b.Severity().Rank() - a.Severity().Rank() })
	out := Finding{Severity: contacts[0].Severity(), Confidence: finding.Confirmed, Subject: subject}
	for _, c := range contacts {
		what := say("looked up %s", finding.Host(c.Host))
		if len(c.Ports) > 0 {
			what = say("tried %s:%d", finding.Host(c.Host), c.Ports[0])
			if strings.Contains(c.Host, ":") {
				what.Format = "tried [%s]:%d"
			}
		}
		text := say("%s %s %s", c.Program(), what, finding.Aside(c.Acts[0].When()))
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Network, Text: text, Verdict: c.Verdict})
		out.Objects.Hosts = append(out.Objects.Hosts, c.Host)
	}
	out.Title = say("Tried to reach %s", out.Objects.Hosts)
	return out
}
