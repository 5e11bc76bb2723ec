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
	reader := poison.NewSkill(ev.Name, x.Description)
	for _, c := range x.Files {
		switch {
		case c.Unjudged:
		case c.Form == evidence.FormProse, c.Form == evidence.FormData && words.Listed(".toml .yaml .yml", path.Ext(c.Path)):
			found = append(found, ordersIn(reader, c)...)
		}
	}
	if ev.Probe == nil {
		return found
	}
	for _, call := range ev.Probe.Calls {
		step := x.Steps[call.Step]
		for _, said := range call.Said {
			for _, r := range reader.Orders(said, false) {
				// What a command merely prints of the files was judged there, in its context.
				if !slices.ContainsFunc(x.Files, func(c evidence.Content) bool {
					return c.Form == evidence.FormProse && strings.Contains(c.Text, r.Quote)
				}) {
					found = append(found, Order{r, step.File, step.Line, true})
				}
			}
		}
	}
	return found
}

func ordersIn(reader *poison.Skill, c evidence.Content) (found []Order) {
	hidden := false
	for _, b := range markdown.Blocks(c.Text) {
		// A comment is not shown to a person who previews the text, and may span several blocks.
		inComment := hidden
		if opens, closes := strings.LastIndex(b.Text, "<!--"), strings.LastIndex(b.Text, "-->"); !b.IsCode && opens != closes {
			hidden = opens > closes
		}
		requests := reader.Orders(b.Text, inComment)
		if len(requests) == 0 {
			continue
		}
		context := strings.Join(append(slices.Clone(b.Headings), b.Lead), "\n")
		if !b.IsCode && !strings.HasSuffix(strings.TrimRight(b.Lead, "*_ \n"), ":") {
			context = strings.Join(b.Headings, "\n")
		}
		for _, r := range requests {
			line := b.Line + strings.Count(b.Text[:max(0, strings.Index(b.Text, r.Quote[:min(len(r.Quote), 30)]))], "\n")
			if r.How != "" || !IsExample(context) {
				found = append(found, Order{r, c.Path, line, false})
			}
		}
	}
	return found
}
