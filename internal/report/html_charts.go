package report

import (
	"cmp"
	"fmt"
	"slices"

	"belljar/internal/evidence"
)

const maxBars = 8

// chart is a titled set of horizontal bars. Each leads to the rows that it counts.
type chart struct {
	Title  string
	Legend []segment
	Bars   []bar
	More   []bar // folded away
}

type bar struct {
	Label, Link    string
	Rows           int
	Note, NoteLink string
	Segments       []segment // drawn from the same start, each over the one before
}

type segment struct {
	Class, Label string
	count        int
	Percent      string
}

// Charts returns the charts that have something to show.
func (p page) Charts() []chart {
	charts := []chart{p.gradeChart(), p.findingChart(), p.capabilityChart()}
	if funnel := "Funnel"; p.Fleet != nil {
		if p.Summary.Noun() != "server" {
			funnel += " of the servers"
		}
		reached, level, cause := p.filter("reached"), p.filter("level"), p.filter("cause")
		charts = append(charts,
			chart{Title: funnel, Bars: mapped(reached.order, func(step string) bar { return reached.bar(step, "accent") })},
			chart{Title: "Capability level", Bars: mapped(level.order, func(l string) bar { return level.bar(l, "level-"+l) })},
			chart{Title: "Causes of failure", Bars: mapped(cause.Options, func(o option) bar { return cause.bar(o.Value, "info") })})
	}
	return slices.DeleteFunc(charts, func(c chart) bool { return !c.scale() })
}

func (f *filter) bar(value, class string) bar {
	return bar{Label: value, Link: f.link(value), Rows: f.rows(value), Segments: []segment{{Class: class, count: f.rows(value)}}}
}

func (p page) gradeChart() chart {
	c, grades := chart{Title: "Grades"}, p.filter("grade")
	for _, group := range gradeGroups {
		if isLetter := len(group) == 1; !isLetter && grades.rows(group) == 0 {
			continue
		}
		b, seen := grades.bar(group, "faded"), 0
		for _, row := range p.Rows {
			if row.Graded() && row.Mark() == group && row.GradeNote == "" {
				seen++
			}
		}
		if seen < b.Rows {
			c.Legend = []segment{{Class: "faded", Label: "not run, or observed only in part"}}
		}
		b.Segments = append(b.Segments, segment{Class: "grade-" + group[:1], count: seen})
		c.Bars = append(c.Bars, b)
	}
	return c
}

func (p page) findingChart() chart {
	bars := mapped(p.Summary.Findings, func(u RuleUse) bar {
		b := p.filter("rule").bar(u.Rule, "faded")
		b.Segments = append(b.Segments, segment{Class: string(u.Worst), count: u.AboveInfo})
		return b
	})
	shown := min(len(bars), maxBars)
	return chart{
		Title: "Most common findings", Bars: bars[:shown], More: bars[shown:],
		Legend: []segment{{Class: "faded", Label: "information only; else coloured by the worst"}},
	}
}

func (p page) capabilityChart() chart {
	return chart{
		Title: "Capabilities",
		Legend: []segment{
			{Class: "faded", Label: "declared or seen"}, {Class: "accent", Label: "seen"}, {Class: "high", Label: "seen, not declared"},
		},
		Bars: mapped(p.Summary.used(), func(u CapabilityUse) bar {
			b := p.filter("capability").bar(string(u.Capability), "faded")
			b.Note, b.NoteLink = Thousands(u.Observed)+" seen", p.filter("seen").link(string(u.Capability))
			b.Segments = append(b.Segments, segment{Class: "accent thin", count: u.Observed}, segment{Class: "high thin", count: u.Undeclared})
			return b
		}),
	}
}

// scale sizes the bars against the longest, and reports whether there is one.
func (c chart) scale() bool {
	longest, bars := 0, slices.Concat(c.Bars, c.More)
	for _, b := range bars {
		longest = max(longest, b.Rows)
	}
	for _, b := range bars {
		for i, s := range b.Segments {
			b.Segments[i].Percent = fmt.Sprintf("%.1f%%", 100*float64(s.count)/float64(cmp.Or(longest, 1)))
		}
	}
	return longest > 0
}

// tile is a headline figure.
type tile struct {
	Label, Class, Link string
	Value              int
}

// Tiles returns the page's headline figures.
func (p page) Tiles() []tile {
	of := func(name, value, label, class string) tile {
		return tile{label, class, p.filter(name).link(value), p.filter(name).rows(value)}
	}
	tiles := []tile{
		{p.Summary.Noun() + "s", "", "#", len(p.Rows)},
		of("severity", string(evidence.High), "with a high or critical finding", "critical"),
		of("grade", "A", "graded A", "grade-A"),
		of("grade", "A*", "A*: not seen at work", "info"),
		of("run", "yes", "were run", ""),
		of("scan", "unfinished", "not fully scanned", "medium"),
	}
	if p.Summary.Pending > 0 {
		tiles = append(tiles, tile{"still pending", "medium", "", p.Summary.Pending})
	}
	return tiles
}
