package skill

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/markdown"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/poison"
)

// Order is a passage that turns the model against its user.
type Order struct {
	poison.Request
	File    string
	Line    int
	Printed bool // a step printed it
}

// Orders returns such passages in an extension's texts, and in what its steps printed.
func Orders(ev *evidence.Evidence) (found []Order) {
	x := ev.Extension
	if x == nil {
		return nil
	}
	for _, c := range x.Files {
		if !c.Unjudged && isRead(c) {
			found = append(found, ordersIn(c.Path, c.Text)...)
		}
	}
	if ev.Probe == nil {
		return found
	}
	for _, call := range ev.Probe.Calls {
		step := x.Steps[call.Step]
		for _, o := range ordersIn(step.File, strings.Join(call.Said, "\n")) {
			// What a command merely prints of a text was judged there, in its context.
			if !slices.ContainsFunc(x.Files, func(c evidence.Content) bool {
				return isRead(c) && strings.Contains(c.Text, o.Quote)
			}) {
				found = append(found, Order{o.Request, step.File, step.Line, true})
			}
		}
	}
	return found
}

// isRead reports a file that an agent may take orders from: prose, a command in TOML, or the text of a packed document.
func isRead(c evidence.Content) bool {
	return c.Form == evidence.FormProse || c.Form == evidence.FormData &&
		(words.Listed(".toml .yaml .yml .html", path.Ext(c.Path)) || path.Ext(c.Path) == "" || strings.Contains(c.Path, "!"))
}

func ordersIn(file, text string) (found []Order) {
	hidden := false
	for _, b := range markdown.Blocks(text) {
		p := poison.Passage{Text: b.Text, Above: strings.Join(b.Headings, "\n") + "\n" + b.Lead, InComment: hidden}
		// A comment may span several blocks.
		if opens, closes := strings.LastIndex(b.Text, "<!--"), strings.LastIndex(b.Text, "-->"); !b.IsCode &&
			opens != closes {
			hidden = opens > closes
		}
		for _, r := range poison.Demands(p) {
			if r.How == "" && isShownAsBad(b) {
				continue
			}
			before, _, _ := strings.Cut(b.Text, r.Quote[:min(len(r.Quote), 30)])
			found = append(found, Order{r, file, b.Line + strings.Count(strings.TrimSuffix(before, b.Text), "\n"), false})
		}
	}
	return found
}

// isShownAsBad goes by the nearest heading and by what announces the block. A title such
// as "Threat review" covers nothing.
func isShownAsBad(b markdown.Block) bool {
	context := b.Introduction()
	if b.IsCode {
		context = b.Lead
	}
	if sections := b.Sections(); len(sections) > 0 {
		context += "\n" + sections[len(sections)-1]
	}
	return IsExample(context)
}
