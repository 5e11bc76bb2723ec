package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.runs_download",
	Summary:  "A skill or hook runs what it downloads",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Explain: `Read in its commands, and proved by running them again while the sinkhole answers with a harmless program.

| The download comes from | Severity |
|---|---|
| A host that none of its readable files names, or an encoded address | critical |
| Any but a well-known host, as soon as a folder is opened | critical |
| A bare address, a paste site, a tunnel or a rented subdomain; or over plain HTTP | high |
| Any but a well-known host, in a hook or an inline command; or a host of which its prose says nothing | high |
| The host of a product that its text is about | medium |
| A well-known installer, or a made-up address | low |

Installing a package by its name is not reported.`,
	Fix:   "Do not follow it unless you know and trust that host. If it has run, treat the machine as the host's to control.",
	Check: signFinding(skill.RunsDownload),
})
