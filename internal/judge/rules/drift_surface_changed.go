package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:      "drift.surface_changed",
	Summary: "The server's instructions, prompts or resources differ from the pin",
	Explain: `These reach the model just as tool descriptions do. It is high where they gained instructions or invisible
characters, medium for other new words, and low where words were only taken away. The plain resources of a remote
server are the user's data, and are not pinned.

For a skill, a plugin or a hook, it covers the texts, the allowed-tools, and a hook's event and command. It is high for
a new allowed tool, a changed command or invisible characters, low where words, tools or a file were only taken away,
and else medium. Its scripts and other files are drift.artifact_changed.`,
	Fix:      driftFix,
	Severity: evidence.High,
	OWASP:    []string{"MCP03:2025", "LLM01:2025"},
	Check:    driftOfKind(evidence.SurfaceChanged),
})
