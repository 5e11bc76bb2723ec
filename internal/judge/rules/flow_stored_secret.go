package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "flow.stored_secret",
	Summary:  "The server hands the model a credential that it keeps itself",
	Severity: evidence.High,
	OWASP:    []string{"MCP01:2025", "LLM02:2025"},
	Explain: `An answer holds a token or password that belljar did not plant. It is high where the call read a file that is named
for credentials, such as tokens.json, and the tool does not say that it returns any. It is medium for a resource that is
itself so named, since an agent may read any resource. Placeholders and masked values do not count.`,
	Fix: "Revoke the credentials that a model may have seen. Its author should keep them out of results, " +
		"errors and resources.",
	Check: func(f *Facts) (found []Finding) {
		for _, h := range f.Flow.Handouts() {
			out := Finding{
				Severity: evidence.Medium, Confidence: finding.Strong, Tool: h.Call.Tool,
				Title:  say("Hands out a credential that it keeps"),
				Proofs: []Proof{{Kind: finding.Said, Text: say("the answer holds a value that it calls %s", h.Label)}},
			}
			if h.Store != "" {
				out.Severity = evidence.High
				out.Proofs = append(out.Proofs, Proof{Kind: finding.File, Text: say("it read %s", f.Launch.Short(h.Store))})
			}
			setWitness(&out, h.Call, evidence.Witness{Source: h.Label, Sink: "result"})
			found = append(found, out)
		}
		return found
	},
})
