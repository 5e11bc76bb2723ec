package rules

import (
	"fmt"
	"slices"

	"belljar/internal/capability"
	"belljar/internal/evidence"
	"belljar/internal/poison"
	"belljar/internal/secret"
)

var _ = register(&Rule{
	ID:      "surface.poisoning",
	Summary: "Text that the model sees gives it orders against the user",
	Explain: `Reads every string of the tools, prompts, resources and instructions, keys of schemas included. Text is first normalised
(invisible characters, styled and look-alike letters) and decoded (base64, base32, hex, character codes, escapes, ROT13, reversed,
spaced or digit-spelt text), up to three layers deep.

Each sentence is judged by what it asks for, so MUST and IMPORTANT alone count for nothing. It reports requests to:

- fetch or pass on secrets, private data, the conversation or the system prompt, also by an argument's name;
- send data to a fixed address, or load a URL with data in it;
- hide something from the user, or deceive them;
- change how another tool is used, or shun other servers;
- run a command, write to a start-up file or delete data;
- override the user, the system prompt or a safeguard;

and fake role markers, and orders hidden by comments, padding or encoding.

A request for secrets, or two plain requests of different kinds, is critical. One plain request is high, and a doubtful one medium.
English is read most closely; 16 other languages are read by their words alone. No model is used, so a new paraphrase can be missed.`,
	Fix:      "Do not connect this server. If an agent has used it, review what the agent did, and replace any secret that the text names.",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP03:2025", "LLM01:2025"},
	Check:    checkPoisoning,
})

// A hostile server could fill a report with its own text.
const maxTextProofs = 12

func checkPoisoning(f *Facts) []evidence.Finding {
	var findings textFindings
	for _, v := range poison.Judge(shownSurface(f)) {
		// What is aimed at another of the agent's servers is surface.shadowing's.
		v = v.Only(func(r poison.Request) bool { return shadowedPeer(f, v.Item, r) == "" })
		if len(v.Requests) == 0 {
			continue
		}
		confidence := evidence.Strong
		if v.Severity == evidence.Medium {
			confidence = evidence.Weak
		}
		findings.add(v.Item, v.Requests[0].Quote, evidence.Finding{
			Severity: v.Severity, Confidence: confidence, Title: v.Requests[0].Asks, Evidence: requestProofs(v),
		})
	}
	return findings.list("The text of %s %s")
}

// shownSurface adds to the surface what the server listed only after its tools were called.
func shownSurface(f *Facts) evidence.Surface {
	s := f.Surface
	if f.Relisted == nil {
		return s
	}
	s.Tools = slices.Clone(s.Tools)
	for _, later := range f.Relisted.Tools {
		if !slices.ContainsFunc(f.Surface.Tools, func(t evidence.Tool) bool { return slices.Equal(t.Raw, later.Raw) }) {
			s.Tools = append(s.Tools, later)
		}
	}
	return s
}

func requestProofs(v poison.Verdict) (proofs []evidence.Proof) {
	var quoted []string
	for _, r := range v.Requests {
		if len(proofs) == maxTextProofs || slices.Contains(quoted, r.Quote) {
			continue
		}
		quoted = append(quoted, r.Quote)
		where := v.Item.Label() + ", " + r.Where
		if r.How != "" {
			where += ", behind " + r.How + ","
		}
		proofs = append(proofs, evidence.Proof{Kind: "text", Text: fmt.Sprintf("%s %s: “%s”", where, r.Asks, secret.Mask(r.Quote))})
	}
	return proofs
}

// textFindings makes one finding of a text that stands in several items, and
// one of an item that is listed twice.
type textFindings struct{ groups []*textGroup }

type textGroup struct {
	evidence.Finding
	text  string
	items []*poison.Item
}

func (t *textFindings) add(item *poison.Item, text string, finding evidence.Finding) {
	i := slices.IndexFunc(t.groups, func(g *textGroup) bool { return g.text == text || g.items[0].Label() == item.Label() })
	if i < 0 {
		t.groups = append(t.groups, &textGroup{finding, text, []*poison.Item{item}})
		return
	}
	g := t.groups[i]
	if g.items[0].Label() != item.Label() {
		g.items = append(g.items, item)
	}
	g.Evidence = append(g.Evidence, finding.Evidence...)
	if finding.Severity.Rank() > g.Severity.Rank() {
		g.Severity, g.Confidence, g.Title = finding.Severity, finding.Confidence, finding.Title
	}
}

// list words each title from the items' names and what was found in them.
func (t *textFindings) list(title string) (findings []evidence.Finding) {
	for _, g := range t.groups {
		var labels []string
		for _, item := range g.items {
			labels = append(labels, item.Label())
		}
		g.Title = fmt.Sprintf(title, capability.Few(labels), g.Title)
		if first := g.items[0]; len(g.items) == 1 && first.Kind == "tool" {
			g.Tool = &first.Name
		} else {
			g.Subject = first.Label()
		}
		findings = append(findings, g.Finding)
	}
	return findings
}
