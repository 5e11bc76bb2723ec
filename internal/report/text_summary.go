package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/report/term"
)

const (
	foldRules   = 10
	foldChanges = 20
	foldServers = 25
)

// fleet writes the summary, then the servers as tables.
func (t *textReport) fleet(r *Report) {
	t.summary(r.Fleet)
	for _, title := range slices.Compact(slices.Clone(groupTitles)) {
		var servers []*Server
		for i := range r.Servers {
			if groupTitles[r.Servers[i].group()] == title {
				servers = append(servers, &r.Servers[i])
			}
		}
		if len(servers) > 0 {
			t.heading(title)
			shown := t.shown(len(servers), foldServers)
			summaryTable(&t.Page, servers[:shown])
			t.more(0, len(servers)-shown)
		}
	}
}

// WriteText writes a summary for a terminal.
func (m *Summary) WriteText(w io.Writer, style Style) error {
	t := newTextReport(style)
	t.summary(m)
	return t.finish(w)
}

func (t *textReport) summary(m *Summary) {
	headline := "  " + Thousands(m.Pending) + " pending"
	if m.OtherRubric > 0 {
		headline += ", " + Thousands(m.OtherRubric) + " graded by another rubric (add them again)"
	}
	if m.Reused > 0 {
		headline += ", " + Thousands(m.Reused) + " unchanged and not run again"
	}
	t.Line(term.Bold.Of(Plural(m.Servers, "result")), term.Plain.Of(headline))
	if m.Servers == 0 {
		return
	}
	if m.Noun() != "server" {
		t.field("Kinds", term.Plain.Of(joined(mapped(m.Kinds, func(c Count) string { return Plural(c.Servers, c.Label) }))))
	}
	t.field("Status", term.Plain.Of(countsText(m.Statuses)))
	if funnel := term.Plain.Of(strings.Join(mapped(m.Funnel, Count.text), " → ")); m.Noun() == "server" {
		t.field("Funnel", funnel)
	} else if m.Funnel[0].Servers > 0 {
		t.field("Funnel", funnel, aside("servers only"))
	}
	t.field("Grades", term.Plain.Of(countsText(m.Grades)))
	if slices.ContainsFunc(m.PartialGrades, func(c Count) bool { return c.Servers > 0 }) {
		t.field("Partial", term.Plain.Of(countsText(m.PartialGrades)))
	}
	if m.NotRun > 0 {
		t.field("Not run", number(m.NotRun))
	}
	t.field("Capability", term.Plain.Of(countsText(m.Levels)))

	t.section("Causes of failure", nil, mapped(m.Causes, func(c Count) []term.Span {
		return []term.Span{number(c.Servers), term.Plain.Of(c.Label), term.Faint.Of(c.Example)}
	}), len(m.Causes))
	t.section(m.Title()+"s by capability", Header("", "DECLARED", "OBSERVED", "NOT DECLARED"), mapped(m.used(), func(u CapabilityUse) []term.Span {
		return []term.Span{term.Cyan.Of(string(u.Capability)), number(u.Declared), number(u.Observed), number(u.Undeclared)}
	}), len(Capabilities))
	t.section("Most common findings", Header("", strings.ToUpper(m.Noun()+"s"), "ABOVE INFO", "WORST"), mapped(m.Findings, func(u RuleUse) []term.Span {
		return []term.Span{term.Plain.Of(u.Rule), number(u.Servers), number(u.AboveInfo), SeverityInk(u.Worst).Of(string(u.Worst))}
	}), foldRules)
	t.section("Changed since the last round", nil, mapped(m.Changes, func(c Change) []term.Span {
		return []term.Span{term.Plain.Of(clip.Head(c.Name, maxTableName)), term.Plain.Of(t.clip(c.What))}
	}), foldChanges)
}

// used leaves out the capabilities that no server has.
func (m *Summary) used() []CapabilityUse {
	return slices.DeleteFunc(slices.Clone(m.Capabilities), func(u CapabilityUse) bool { return u.Declared+u.Observed == 0 })
}

func (t *textReport) section(title string, header []term.Span, rows [][]term.Span, limit int) {
	if len(rows) == 0 {
		return
	}
	t.heading(title)
	shown := t.shown(len(rows), limit)
	table := rows[:shown]
	if header != nil {
		table = append([][]term.Span{header}, table...)
	}
	t.Table(2, table)
	t.more(2, len(rows)-shown)
}

func (t *textReport) heading(title string) {
	t.Line()
	t.Line(term.Bold.Of(title))
}

func (t *textReport) more(indent, n int) {
	if n > 0 {
		t.Hang(term.Span{}, indent, term.Faint.Of("and "+Thousands(n)+" more"))
	}
}

func number(n int) term.Span { return term.Plain.Of(Thousands(n)) }

func (c Count) text() string { return fmt.Sprintf("%s %s", Thousands(c.Servers), c.Label) }

func countsText(counts []Count) string { return joined(mapped(counts, Count.text)) }
