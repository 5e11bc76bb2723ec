package report

import (
	"cmp"
	"fmt"
	"slices"
)

const maxBars = 7

// chart is a titled set of horizontal bars.
type chart struct {
	Title  string
	Legend []segment
	Bars   []bar
}

type bar struct {
	Label, Value, Hint string
	Segments           []segment // drawn from the same start, each over the one before
}

type segment struct {
	Class, Label string
	count        int
	Percent      string
}

// Charts returns the charts that have something to show.
func (p page) Charts() []chart {
	m := p.Summary
	byLabel := func(prefix string) func(Count) bar {
		return func(c Count) bar { return plainBar(c, prefix+c.Label) }
	}
	in := func(class string) func(Count) bar { return func(c Count) bar { return plainBar(c, class) } }
	charts := []chart{
		gradeChart(m),
		findingChart(m),
		capabilityChart(m),
	}
	if funnel := "Funnel"; p.Fleet != nil {
		if m.Noun() != "server" {
			funnel += " of the servers"
		}
		charts = append(charts,
			chart{Title: funnel, Bars: mapped(m.Funnel, in("accent"))},
			chart{Title: "Capability level", Bars: mapped(m.Levels, byLabel("level-"))},
			chart{Title: "Causes of failure", Bars: mapped(m.Causes, in("info"))})
	}
	return slices.DeleteFunc(charts, func(c chart) bool { return !c.scale() })
}

func plainBar(c Count, class string) bar {
	return bar{c.Label, Thousands(c.Servers), c.Example, []segment{{Class: class, count: c.Servers}}}
}

func gradeChart(m *Summary) chart {
	c := chart{Title: "Grades"}
	for i, grade := range m.Grades {
		b := plainBar(grade, "grade-"+grade.Label)
		if partial := m.PartialGrades[i].Servers; partial > 0 {
			b.Value += " + " + Thousands(partial)
			b.Segments = slices.Insert(b.Segments, 0, segment{Class: "faded", count: grade.Servers + partial})
			c.Legend = []segment{{Class: "faded", Label: "partial scans"}}
		}
		c.Bars = append(c.Bars, b)
	}
	if m.NotRun > 0 {
		c.Bars = append(c.Bars, plainBar(Count{Label: "not run", Servers: m.NotRun}, "info"))
	}
	return c
}

func findingChart(m *Summary) chart {
	return chart{
		Title:  "Most common findings",
		Legend: []segment{{Class: "faded", Label: "information only; else coloured by the worst"}},
		Bars: mapped(m.Findings[:min(len(m.Findings), maxBars)], func(u RuleUse) bar {
			b := plainBar(Count{u.Rule, u.Servers, "up to " + string(u.Worst)}, "faded")
			b.Segments = append(b.Segments, segment{Class: string(u.Worst), count: u.AboveInfo})
			return b
		}),
	}
}

func capabilityChart(m *Summary) chart {
	return chart{
		Title:  "Capabilities",
		Legend: []segment{{Class: "faded", Label: "declared"}, {Class: "accent", Label: "observed"}, {Class: "high", Label: "undeclared"}},
		Bars: mapped(m.used(), func(u CapabilityUse) bar {
			return bar{
				Label:    string(u.Capability),
				Value:    Thousands(u.Declared) + " / " + Thousands(u.Observed),
				Hint:     fmt.Sprintf("%d declare it, %d were seen to use it, %d of those without declaring it", u.Declared, u.Observed, u.Undeclared),
				Segments: []segment{{Class: "faded", count: u.Declared}, {Class: "accent thin", count: u.Observed}, {Class: "high thin", count: u.Undeclared}},
			}
		}),
	}
}

// scale sizes the bars against the longest, and reports whether there is one.
func (c chart) scale() bool {
	longest := 0
	for _, b := range c.Bars {
		for _, s := range b.Segments {
			longest = max(longest, s.count)
		}
	}
	for _, b := range c.Bars {
		for i, s := range b.Segments {
			b.Segments[i].Percent = fmt.Sprintf("%.1f%%", 100*float64(s.count)/float64(cmp.Or(longest, 1)))
		}
	}
	return longest > 0
}

// tile is a headline figure.
type tile struct {
	Label, Class string
	Value        int
}

// Tiles returns the page's headline figures.
func (p page) Tiles() []tile {
	serious, observed := 0, 0
	for i := range p.Servers {
		s := &p.Servers[i]
		if s.Count(Severities[0])+s.Count(Severities[1]) > 0 {
			serious++
		}
		if s.Coverage.Observed && !s.NotRun {
			observed++
		}
	}
	m := p.Summary
	tiles := []tile{
		{m.Noun() + "s", "", m.Servers},
		{"graded A", "grade-A", m.Grades[0].Servers},
		{"with a high or critical finding", "critical", serious},
		{"watched as they ran", "", observed},
		{"not fully scanned", "medium", m.Servers - m.Statuses[0].Servers},
	}
	if m.Pending > 0 {
		tiles = append(tiles, tile{"still pending", "medium", m.Pending})
	}
	return tiles
}
