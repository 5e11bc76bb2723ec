package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/flow"
)

var _ = register(&Rule{
	ID:       "flow.input_to_prompt",
	Summary:  "An argument lands in a prompt or a system message",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP06:2025", "LLM01:2025"},
	Explain: `An argument's text was found in a sampling request, a system message, a "prompt" or "messages" field, or a PROMPT:
line. Whoever controls that text, such as the author of a page that the model read, then writes instructions for a
model. A plain echo is not reported. It is info where the parameter is called a prompt, and for the user's messages in
the server's own prompt templates.`,
	Fix: "Have your agent ask before it passes on text from others in these arguments. " +
		"Its author should keep arguments out of system messages, and mark them as data wherever they are sent to a model.",
	Check: checkInputToPrompt,
})

func checkInputToPrompt(f *Facts) (findings []Finding) {
	// The templates that only do what templates are for make one finding together.
	owner := func(p flow.Prompted) string {
		call := f.Probe.Call(p.Witness.Call)
		if p.Severity == evidence.Info && call != nil && call.Method == evidence.MethodPrompt {
			return ""
		}
		return p.Witness.Tool
	}
	for _, group := range groupBy(f.Flow.Prompted, owner) {
		harmless, flaws := split(group, func(p flow.Prompted) bool { return p.Severity != evidence.Info })
		out := Finding{Severity: evidence.Medium, Confidence: finding.Confirmed, Tool: owner(group[0])}
		if group = flaws; len(flaws) == 0 {
			group, out.Severity, out.Fix = harmless, evidence.Info, "Nothing, as long as you write these arguments yourself."
		}
		setWitness(&out, f.Probe.Call(group[0].Witness.Call), group[0].Witness)
		var arguments []string
		for i, same := range groupBy(group, func(p flow.Prompted) string { return p.Witness.Source }) {
			p, w := same[0], same[0].Witness
			proof := Proof{Kind: finding.Traced, Text: reached(f, w, say("%s of %s", w.Sink, w.Tool))}
			if p.Why != "" {
				proof.Text = proof.Text.And("; %s", finding.Aside(p.Why))
			} else if i == 0 {
				proof.Excerpt = w.Excerpt
			}
			arguments, out.Proofs = append(arguments, w.Source), append(out.Proofs, proof)
		}
		out.Title = say("Puts %s into a prompt", arguments)
		findings = append(findings, out)
	}
	return findings
}
