package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/poison"
	"belljar/internal/secret"
)

var _ = register(&Rule{
	ID:      "source.poisoning",
	Summary: "The code holds orders to a model that the server did not show",
	Explain: `A server can keep a poisoned description or result for a later day, or for one user. So the strings of its
code are judged as its results are (see surface.poisoning). Tests, examples and bundled libraries are left out.

Security tools hold such text for honest reasons. A string is high only if it is a whole attack: a request for secrets,
or two requests under different rules. It is medium where its file has three or more, low where it is a lone phrase,
and information where it stands in a list of samples.`,
	Fix: "Read the code around the string, to see when a model gets it. Unless it is a sample, " +
		"do not use this server.",
	Severity: evidence.High,
	OWASP:    []string{"MCP03:2025", "LLM01:2025"},
	Check:    checkCodePoisoning,
})

func checkCodePoisoning(f *Facts) []Finding {
	if f.Source == nil {
		return nil
	}
	var out Finding
	found := poison.JudgeCode(f.Source.Prose, f.Poisoned)
	for _, d := range found {
		if d.Severity != found[0].Severity {
			break
		}
		for _, r := range d.Requests {
			text := say("a string %s: “%s”", finding.Aside(r.Asks), secret.Mask(r.Quote))
			out.Proofs = append(out.Proofs, Proof{Kind: finding.Source, Text: text, File: d.File, Line: d.Line})
		}
	}
	if len(found) == 0 {
		return nil
	}
	out.Severity, out.Confidence = found[0].Severity, finding.Weak
	if out.Severity == evidence.High {
		out.Confidence = finding.Strong
	}
	out.Title = say("Its code holds text, not shown so far, that %s", found[0].Requests[0].Asks)
	return []Finding{out}
}
