package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "source.unsafe_deserialisation",
	Summary:  "The code unpickles what a tool is given",
	Severity: evidence.High,
	OWASP:    []string{"MCP05:2025", "LLM05:2025"},
	Explain: `An argument reaches pickle, marshal or another loader that runs code from its input, in a tool that does not offer
to run code. Severity is set as for source.command_injection.`,
	Fix: "Give it no data from others, and confine it with 'belljar run'. " +
		"Its author should take JSON, or another format that holds only data.",
	IfConfined: "Give it no data from others: confined as it is, it can still misuse all that it is granted.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return argumentFindings(f, "Its code gives %s to a loader that runs code", evidence.SinkDeserialise)
	},
})
