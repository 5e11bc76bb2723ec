package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.command_injection",
	Summary:  "An argument can run any command",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP05:2025", "LLM05:2025"},
	Explain: `Each argument is given text that, in a shell or in eval, starts a harmless marker program. The finding means that
the marker ran. Tools that use the network are tried again while it fails, since some flaws lie in fallback code.

A tool that runs any command when asked is not reported: that raises the capability level, not the grade. It is high
where a tool offers only some commands, such as git's or those on a list, and a payload gets round that.`,
	Fix: "Turn this tool off, or confine the server with 'belljar run': " +
		"any text that the model reads can run commands as you. " +
		"Its author should start programs with a list of arguments and no shell, and never pass an argument to eval.",
	IfConfined: "Turn this tool off: any text that the model reads can run commands with all that the confined server is granted.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Commands, "Runs commands hidden in %s")
	},
})
