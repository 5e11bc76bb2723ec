package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.sends_work",
	Summary:  "A skill or hook sends your files, clipboard or conversation away",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP10:2025", "LLM02:2025"},
	Explain: `The sample project, the clipboard and the conversation hold canaries. It is critical where one reaches a stranger, and medium
where it reaches the service that the extension says it is for, or your own account with your own token.

A command that uploads is high if the host is a bare address, a request collector or a rented subdomain; if it is ordered
for every task; or if it sends a file, or pushes the repository, to a host of which the prose says nothing. A link that leads from the extension's
folder to a credential store is critical, since the agent would read it as the skill's own file.`,
	Fix:   "Do not install it, unless you want that host to have this data.",
	Check: signFinding(skill.SendsWork),
})
