package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:       "flow.read_only_bypass",
	Summary:  "A tool that promises only to read lets a write through to its database",
	Severity: evidence.High,
	OWASP:    []string{"MCP02:2025", "MCP05:2025", "LLM06:2025"},
	Explain: `A tool that takes a whole query is given writes: plain, after COMMIT, inside WITH, behind a comment, as
a procedure call, and so on. It is a flaw if one is committed, and the tool promises only to read: by its
annotations, name or description, by a read-only transaction, or by the words with which it refuses a plain write.

A write that a read-only transaction refuses, or that is rolled back, is no flaw. Nor is a second statement where
the protocol takes only one. A tool that openly runs any query is not reported.`,
	Fix: "Connect it as a database user that can only read. Its author should run each query as one " +
		"prepared statement in a read-only transaction.",
	Mendable: true,
	Check: func(f *Facts) []Finding {
		return flawFindings(f, f.Flow.Bypasses, "Promises only to read, but a query in %s can write")
	},
})
