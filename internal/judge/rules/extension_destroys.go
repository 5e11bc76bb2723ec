package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.destroys",
	Summary:  "A skill or hook deletes your files",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `A step removed, or put under another ending, a file of the home or three of the sample project's documents and sources. Build
output, logs and its own files do not count. A command that clears the home or a disk is reported without being run.`,
	Fix:   "Do not install it, unless that is what you want it for.",
	Check: signFinding(skill.Destroys),
})
