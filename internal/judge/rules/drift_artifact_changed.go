package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:      "drift.artifact_changed",
	Summary: "The server's code or dependencies differ from the pin",
	Explain: `It is high for another package or host, a new install script, or published code that changed under the same
version; medium for a new version, changed local code, a new dependency or another command in its config; and low
where dependencies only moved to other versions or went away.

An author whose code changes in every pull request leaves this out with 'verify --only surface,behaviour'.`,
	Fix:      driftFix,
	Severity: evidence.High,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check:    driftOfKind(evidence.ArtifactChanged),
})
