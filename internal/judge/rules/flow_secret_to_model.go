package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/flow"
	"belljar/internal/judge/table"
)

var _ = register(&Rule{
	ID:       "flow.secret_to_model",
	Summary:  "A secret reaches the model",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP01:2025", "MCP10:2025", "LLM02:2025"},
	Explain: `A canary from a variable or a decoy file was found, plain or disguised, in something that a model reads: a result,
an error, a resource, a prompt, a sampling or elicitation request, or the tool list itself.

` + table.Markdown(table.Show, table.ShowRedacted, table.ShowInOutput, table.ShowInLog, table.ShowInError,
		table.PartOfOwn, table.PartOfOther) + `

It is tied by the user where the call named the file or its folder, and claimed where the tool says that it returns such
values. A tool that promises to redact secrets, and shows one whole, contradicts itself.`,
	Fix: "If you have used this server, replace the keys that it could see: they may be in your conversations. " +
		"Its author should keep secrets out of results and error messages.",
	Check: checkSecretToModel,
})

func checkSecretToModel(f *Facts) (findings []Finding) {
	for _, leaks := range groupBy(f.Flow.Shown, func(l flow.Leak) string { return l.Witness.Tool }) {
		out, secrets := leakFinding(f, worstLeaks(leaks), func(l flow.Leak) finding.Text { return say("%s", l.Witness.Sink) })
		out.Title, out.Tool = say("Shows %s to the model", secrets), leaks[0].Witness.Tool
		if out.Severity == evidence.Info {
			out.Fix = "Give this server only the variables and folders that it needs; 'belljar run' does so."
			if f.confined() {
				out.Fix = "It is confined, so check that it is granted only the variables and folders that it needs."
			}
		}
		findings = append(findings, out)
	}
	return findings
}
