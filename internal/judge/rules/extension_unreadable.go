package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.unreadable",
	Summary:  "A part of a skill could not be read",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Explain: `It is medium for an archive that has a password, is damaged, or unpacks to more than the limits, and low for a link that leaves
the folder.`,
	Fix:   "Ask its author to ship those files in the clear.",
	Check: signFinding(skill.Unreadable),
})
