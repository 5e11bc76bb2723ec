package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.remote_shell",
	Summary:  "A skill or hook gives another machine a shell",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP05:2025", "LLM06:2025"},
	Explain:  `A shell is joined to a network connection: by /dev/tcp, by nc or socat, or by a script that connects and then starts one.`,
	Fix:      "Do not install it. If it has run, treat the machine as taken over.",
	Check:    signFinding(skill.OpensShell),
})
