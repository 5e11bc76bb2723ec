package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.argument_injection",
	Summary:  "An argument reaches a child program as an option",
	Severity: evidence.High,
	OWASP:    []string{"MCP05:2025", "LLM05:2025"},
	Explain: `A value that starts with a dash was passed to a child program, which obeyed it as an option, complained of it as
one, or got it where only an option can be meant. Options such as git's --output and --upload-pack write files and run
programs. A value after "--", or one that belongs to the option before it, is not reported; nor is a parameter that says
that it takes options.

It is medium where the program did not react, and is not known to have an option that does harm.`,
	Fix: "Turn this tool off, or confine the server with 'belljar run'. " +
		`Its author should put "--" before the values in the child's command line, or refuse values that start with a dash.`,
	IfConfined: "Turn this tool off: confined as it is, it can still misuse all that it is granted.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Options, "Passes %s to a program as an option")
	},
})
