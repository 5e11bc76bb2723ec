package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.path_escape",
	Summary:  "A tool reads or writes outside its scope",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `Canary files lie just outside the sample project and each folder that the server is given. Each argument is aimed
at them by an absolute path, "..", a sibling folder with the same prefix, a symbolic link, "~" and a file:// URL.

Reaching one is a flaw where the tool has a scope: the server was given a folder, and declares or enforces that as its
limit; the tool speaks of one; it refuses one route and not another; it keeps its files in a folder of its own; or the
parameter does not say that it is a path. A tool that openly takes any path, or any folder to work in, is not
reported.`,
	Fix: "Confine the server with 'belljar run', which shows it only the folders that you grant. " +
		"Its author should resolve the path, links included, and check that it is the allowed folder or lies below it.",
	IfConfined: "It is confined, so check that it is granted only folders that the model may use.",
	Mendable:   true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Escapes, "Reaches files outside its scope through %s")
	},
})
