package harden

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/report/term"
)

// WriteAdvice shows what only the user can do: settings of their agents, and upgrades.
func (p *Plan) WriteAdvice(w io.Writer) error {
	page := term.For(w)
	for _, part := range []struct {
		title string
		rows  [][2]string
	}{{"Settings to consider", p.settings()}, {"Upgrades that advisories call for", p.upgrades()}} {
		if len(part.rows) == 0 {
			continue
		}
		var rows [][]term.Span
		for _, row := range part.rows {
			rows = append(rows, []term.Span{term.Cyan.Of(row[0]), term.Plain.Of(row[1])})
		}
		page.Line(term.Bold.Of(part.title))
		page.Table(2, rows)
		page.Line()
	}
	_, err := page.WriteTo(w)
	return err
}

// settings offers each agent's own ways to keep credentials from what belljar
// does not confine, and to ask before irreversible tools.
func (p *Plan) settings() (rows [][2]string) {
	if p.Count(Planned) == 0 {
		return nil // they come with a change, and not with every run
	}
	add := func(c *agents.Client, text string) {
		if row := [2]string{agents.Title(c.Name), text}; !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	for _, c := range p.inventory.Configs {
		inUse := slices.ContainsFunc(p.Items, func(item *Item) bool { return item.Server.Config == c }) ||
			slices.ContainsFunc(p.inventory.Hooks, func(h agents.Hook) bool { return h.File == c.Path && h.Policy == "" })
		if inUse && c.Client.Scrub != "" && !p.inventory.Scrubs(c.Client) {
			add(c.Client, "To keep credentials from its subprocesses, "+c.Client.Scrub+".")
		}
	}
	for _, item := range p.Items {
		if item.subject == nil {
			continue
		}
		s := item.Server
		if tools := item.subject.policy.Asks().Values(); len(tools) > 0 {
			saved := policy.Policy{Path: item.subject.path}
			text := fmt.Sprintf("belljar asks before %s's %s, and refuses where the agent cannot ask you. To stop that: %s.",
				s.Name, clip.Few(tools), saved.Command("allow", "--tool", tools[0]))
			if !s.IsAskedAbout(tools[0]) {
				remedy := strings.NewReplacer("SERVER", s.Name, "TOOL", tools[0]).Replace(s.Config.Client.Remedies.Ask)
				text += " For the agent to ask in its place, " + remedy + "."
			}
			add(s.Config.Client, text)
		}
	}
	slices.SortStableFunc(rows, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	return rows
}

func (p *Plan) upgrades() (rows [][2]string) {
	for _, sub := range p.subjects {
		if sub.scan.Supply == nil {
			continue
		}
		var dependencies []string
		for _, a := range sub.scan.Supply.Advisories {
			switch {
			case !a.Own && !slices.Contains(dependencies, a.Package):
				dependencies = append(dependencies, a.Package)
			case a.Own && a.Fixed != "":
				rows = append(rows, [2]string{
					sub.target.Name,
					fmt.Sprintf("%s %s has %s (%s), fixed in %s.", a.Package, a.Version, a.IDs[0], a.Severity, a.Fixed),
				})
			case a.Own:
				rows = append(rows, [2]string{
					sub.target.Name, fmt.Sprintf("%s %s has %s (%s), with no fix yet.", a.Package, a.Version, a.IDs[0], a.Severity),
				})
			}
		}
		if len(dependencies) > 0 {
			rows = append(rows, [2]string{
				sub.target.Name, "There are advisories against its dependencies: " + clip.Few(dependencies) + ".",
			})
		}
	}
	if len(rows) > 0 {
		rows = append(rows, [2]string{"", "For a confined server, 'belljar update NAME' scans and pins the newest release."})
	}
	return rows
}
