package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "source.command_injection",
	Summary:  "The code puts a tool's argument into a shell line or eval",
	Severity: evidence.High,
	OWASP:    []string{"MCP05:2025", "LLM05:2025"},
	Explain: `An argument reaches a shell or eval, in a tool that does not offer to run commands or code. The evidence is the
path from the argument to the call. It is high, or medium where the argument could not be named or probing called the
tool and proved nothing.

Not reported: an argument that is quoted, turned into a number, limited by its schema, or tested on the way. Whether such
a test is enough is for probing to show. A flaw that probing proves is flow.command_injection, with this path as evidence.`,
	Fix: "Have your agent ask before it calls this tool, or confine the server with 'belljar run'. " +
		"Its author should start programs with a list of arguments and no shell, and never pass an argument to eval.",
	IfConfined: "Have your agent ask before it calls this tool: confined as it is, it can still misuse all that it is granted.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return argumentFindings(f, "Its code puts %s into a shell line or eval", evidence.SinkShell, evidence.SinkEval)
	},
})
