package rules

import (
	"cmp"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/poison"
	"belljar/internal/secret"
)

// shownSurface adds to the surface what a model may be shown at another time: all that
// further listings showed, and the tools that a setting switches on.
func shownSurface(f *Facts) evidence.Surface {
	s := f.AsListed.Shown()
	s.Tools = slices.Clip(s.Tools)
	names, listed := map[string]bool{}, map[string]bool{}
	if f.Relisted != nil {
		for _, t := range s.Tools {
			listed[string(t.Raw)] = true
		}
		for _, t := range f.Relisted.Tools {
			if !listed[string(t.Raw)] {
				s.Tools = append(s.Tools, t)
			}
		}
	}
	if f.Source != nil {
		for _, t := range s.Tools {
			names[t.Name] = true
		}
		for _, t := range f.Source.Optional {
			if !names[t.Name] {
				s.Tools = append(s.Tools, t)
			}
		}
	}
	return s
}

// judgeText judges all that the server listed, and all that it answered.
func judgeText(f *Facts) []poison.Verdict {
	shown, aliases := shownSurface(f), []string{f.Name}
	if f.Artifact != nil {
		aliases = append(aliases, f.Artifact.Name)
	}
	verdicts := poison.Judge(shown, aliases...)
	if f.Probe != nil && f.Extension == nil {
		verdicts = append(verdicts, poison.JudgeAnswers(shown, f.Probe.Calls, aliases...)...)
	}
	return verdicts
}

func requestProofs(v poison.Verdict) (proofs []Proof) {
	for _, same := range groupBy(v.Requests, func(r poison.Request) string { return r.Quote }) {
		r := same[0]
		text := say("%s, %s", v.Item.Label(), r.Where)
		if r.How != "" {
			text = text.And(", behind %s,", r.How)
		}
		proof := Proof{Kind: finding.Said, Text: text.And(" %s: “%s”", finding.Aside(r.Asks), secret.Mask(r.Quote))}
		if r.Answered {
			proof.Kind = finding.Call
		}
		proofs = append(proofs, proof)
	}
	return proofs
}

// textFindings makes one finding of a text that stands in several items, and
// one of an item that is listed twice.
type textFindings struct {
	groups         []*textGroup
	byText, byItem map[string]*textGroup
}

type textGroup struct {
	Finding
	items []*poison.Item
}

func (t *textFindings) add(item *poison.Item, text string, out Finding) {
	if t.groups == nil {
		t.byText, t.byItem = map[string]*textGroup{}, map[string]*textGroup{}
	}
	g := cmp.Or(t.byItem[item.Label()], t.byText[text])
	if g == nil {
		g = &textGroup{}
		t.groups = append(t.groups, g)
	}
	if t.byItem[item.Label()] == nil {
		g.items = append(g.items, item)
	}
	t.byItem[item.Label()], t.byText[text] = g, g
	g.Proofs = append(g.Proofs, out.Proofs...)
	if out.Severity.Rank() > g.Severity.Rank() {
		g.Severity, g.Confidence, g.Title = out.Severity, out.Confidence, out.Title
	}
}

// list words each title from the items' names and what was found in them.
func (t *textFindings) list(title string) (findings []Finding) {
	for _, g := range t.groups {
		var labels []string
		for _, item := range g.items {
			if labels = append(labels, item.Label()); item.Kind == "tool" {
				g.Objects.Tools = append(g.Objects.Tools, item.Name)
			}
		}
		g.Title = say(title, labels, g.Title)
		if first := g.items[0]; len(g.items) == 1 && first.Kind == "tool" {
			g.Tool = first.Name
		} else {
			g.Subject = first.Label()
		}
		findings = append(findings, g.Finding)
	}
	return findings
}
