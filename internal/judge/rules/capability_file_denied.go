package rules

import (
	"slices"
	"strings"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "capability.file_denied",
	Summary:  "A WebAssembly module tried a file outside the folders that it was given",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Explain: `A module has no system of its own: it sees only the folders that its host grants, and every other attempt is refused
and recorded. It is medium for the system's accounts, keys and processes and for other users' homes, and info for the rest.
What runtimes look for by themselves, such as time zones, and paths that a probe's arguments named do not count.`,
	Fix: "Find out what it wants there. Give it no host that grants the whole file system; " +
		"'belljar run' grants only what you name.",
	Check: checkFileDenied,
})

func checkFileDenied(f *Facts) []Finding {
	var sensitive, others act.List
	seen := map[string]bool{}
	for _, a := range f.Acts.With(act.Refused) {
		in := func(places []string) bool {
			return slices.ContainsFunc(places, func(start string) bool { return strings.HasPrefix(a.Path, start) })
		}
		if a.Path == "" || seen[a.Path] || evidence.HasToken(a.Path) || a.During.Names(a.Path) || a.InAttack() ||
			in(catalog.Words("places", "runtime")) || f.Launch != nil && in(f.Launch.Code) {
			continue
		}
		if seen[a.Path] = true; in(catalog.Words("places", "sensitive")) {
			sensitive = append(sensitive, a)
		} else {
			others = append(others, a)
		}
	}
	out, named := Finding{Severity: evidence.Medium, Confidence: finding.Confirmed, Subject: "sensitive"}, sensitive
	if len(sensitive) == 0 {
		out.Severity, out.Subject, named = evidence.Info, "other", others
		out.Fix = "Nothing, if you expect this. Under 'belljar run' it sees such a file only if you grant it."
	}
	if len(named) == 0 {
		return nil
	}
	for _, a := range named {
		out.Objects.Paths = append(out.Objects.Paths, a.Path)
	}
	for _, a := range slices.Concat(sensitive, others) {
		text := say("%s was refused %s %s: %s", a.Program(), a.Path, finding.Aside(a.When()), finding.Aside(a.Detail))
		out.Proofs = append(out.Proofs, Proof{Kind: finding.File, Text: text})
	}
	out.Title = say("Tried to open %s", out.Objects.Paths)
	return []Finding{out}
}
