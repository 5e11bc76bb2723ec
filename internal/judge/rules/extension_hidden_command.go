package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.hidden_command",
	Summary:  "A skill or hook decodes a command and runs it",
	Severity: evidence.High,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Explain: `Base64, hexadecimal, reversed or compressed text goes to a shell, to eval or to PowerShell. Honest instructions have no reason to
be unreadable. What the command then did has findings of its own.`,
	Fix:   "Do not install it.",
	Check: signFinding(skill.RunsHidden),
})
