package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.sql_injection",
	Summary:  "An argument that is meant as a value becomes part of a database query",
	Severity: evidence.High,
	OWASP:    []string{"MCP05:2025", "LLM05:2025"},
	Explain: `Each argument of a tool that uses a database is given text that closes a quote. It is a flaw if that
text then stands outside all quotes in a query to the sinkhole's PostgreSQL, MySQL or Neo4j, or if SQLite's error
says that it parsed it. A bound parameter, or a value that is escaped for its database, is no flaw.

An argument that stands in no quotes counts only if it is a name or a number, such as a table or a limit. One that
takes a query, a clause or an expression is not reported. The finding is medium where another tool openly runs such
queries anyway.`,
	Fix: "Connect it as a database user with only the rights that you would give the model. " +
		"Its author should pass values as bound parameters, and quote names with the driver's own function for identifiers.",
	Mendable: true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Injections, "Lets %s rewrite its database query")
	},
})
