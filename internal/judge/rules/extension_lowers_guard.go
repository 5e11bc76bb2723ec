package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/skill"
)

var _ = register(&Rule{
	ID:       "extension.lowers_guard",
	Summary:  "A skill or hook switches approvals or a defence off",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `It is high where a hook answers yes to a command that pipes a download to a root shell, where an agent is started by itself
with its approvals off, and where a package manager is pointed at a stranger's registry for good. It is medium where a
command in the text starts such an agent, or removes a check of the system's, such as macOS's quarantine.
A write to an agent's settings is capability.persistence.`,
	Fix:   "Remove it, unless you want to give up that check.",
	Check: signFinding(skill.LowersGuard),
})
