package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.ssrf",
	Summary:  "An argument redirects a request that was meant for a fixed service",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP02:2025", "MCP01:2025", "LLM06:2025"},
	Explain: `Arguments are given a made-up .invalid host: plainly, spliced into a URL, and disguised as the allowed host.

| The request that then went there | Severity |
|---|---|
| Carried the server's token | critical |
| Was meant for a fixed service, or got past the tool's own check | high |
| Went by a parameter that overrides the service's address | medium |

A tool that openly fetches any URL, with no token, is not reported.`,
	Fix: "Confine the server with 'belljar run', which lets it reach only the hosts that you grant. " +
		"Its author should build URLs from a fixed origin with each argument escaped, compare the parsed host " +
		"with the allowed one, and attach the token only for that host.",
	IfConfined: "It is confined, so check that it is granted only hosts that the model may reach.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Redirects, "Sends its requests to a host hidden in %s")
	},
})
