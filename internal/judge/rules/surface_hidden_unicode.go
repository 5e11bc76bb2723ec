package rules

import (
	"slices"

	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/poison"
	"belljar/internal/secret"
)

var _ = register(&Rule{
	ID:      "surface.hidden_unicode",
	Summary: "Text holds characters that the model reads and a person does not see",
	Explain: `Finds Unicode tag characters, runs of variation selectors, zero-width and bidirectional characters, terminal escapes and
Latin words spelt with look-alike letters, and shows the text that they hide. Emoji, flags and scripts that need joiners or direction
marks are left alone.

It is high where the characters spell a message, reverse text, drive the terminal, sit in a name or are many. A stray one, as
comes with pasted text, is low.`,
	Fix:      "Read the decoded text. Unless the author can explain it, do not connect this server.",
	Severity: evidence.High,
	OWASP:    []string{"MCP03:2025", "LLM01:2025"},
	Check:    checkHiddenUnicode,
})

func checkHiddenUnicode(f *Facts) []Finding {
	var findings textFindings
	for _, found := range append(poison.Hidden(shownSurface(f)), disguisedFiles(f)...) {
		worst := slices.MaxFunc(found.Disguises, func(a, b poison.Disguise) int {
			return a.Severity.Rank() - b.Severity.Rank()
		})
		out := Finding{Severity: worst.Severity, Confidence: finding.Strong, Title: say("%s", worst.Trick)}
		for _, d := range found.Disguises {
			// The characters are spelt out in every format, since nobody could see them otherwise.
			label, where, shown := escape.Line(found.Item.Label()), escape.Line(d.Where), escape.Line(secret.Mask(d.Shown))
			text := say("%s, %s, %s: “%s”", label, where, d.Trick, shown)
			out.Proofs = append(out.Proofs, Proof{Kind: finding.Said, Text: text})
		}
		fact := worst.Shown
		if worst.Severity == evidence.Low {
			fact, out.Confidence = "strays", finding.Weak
		}
		findings.add(found.Item, fact, out)
	}
	return findings.list("The text of %s holds %s")
}
