package report

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/score"
)

const maxGridRows = 200

// serverView is one server on the page.
type serverView struct {
	*Server
	N        int
	Detailed bool
	parts    []*Server
}

// GradeClass names the colour of the grade.
func (v serverView) GradeClass() string {
	if v.NotRun {
		return "info not-run"
	} else if v.Grade == nil {
		return "info"
	}
	return "grade-" + *v.Grade
}

// Facts returns the lines of the server's head, as label and text.
func (v serverView) Facts() [][2]string {
	facts := [][2]string{
		{"Kind", v.what()}, {"Target", v.Target}, {"Parts", v.partsText()}, {"Wall", v.wall()},
		{"Supplied", joined(v.Coverage.Supplied)}, {"Stand-ins", joined(v.Coverage.StandIns)},
	}
	if v.Grade != nil {
		facts = append(facts, [2]string{"Coverage", v.seen()})
	}
	if v.HasTools() {
		facts = append(facts, [2]string{"Context", v.cost()})
	}
	if v.knownLevel() != "" {
		level := strings.TrimSuffix(string(v.Level)+": "+v.powers(), ": ")
		facts = append(facts, [2]string{"Capability", level}, [2]string{"Allowed tools", v.allowed()})
	}
	if drift := cmp.Or(v.Drift, v.Detail.Previous); drift != nil && !v.driftIsAside() {
		facts = append(facts, [2]string{"Drift", drift.Summary + " (against " + drift.Against + ")"})
	}
	facts = append(facts, [2]string{"Changed", v.Detail.Change})
	return slices.DeleteFunc(facts, func(f [2]string) bool { return f[1] == "" })
}

// partsText counts a plugin's parts, and names them with their grades.
func (v serverView) partsText() string {
	if len(v.parts) == 0 {
		return ""
	}
	return countKinds(v.parts) + ": " + some(mapped(v.parts, func(p *Server) string { return p.Name + " (" + p.Mark() + ")" }), maxGridRows)
}

// HasTools reports whether a server's tool list was seen.
func (v serverView) HasTools() bool { return v.Coverage.Surface != "none" }

// What says what kind of thing it is, unless it is a server on its own.
func (v serverView) What() string { return v.what() }

// WitnessViews returns the flows to draw.
func (v serverView) WitnessViews() []witnessView {
	return mapped(v.Detail.Witnesses, func(w evidence.Witness) witnessView { return witnessView{w, v.Kind} })
}

type witnessView struct {
	evidence.Witness
	Of evidence.Kind
}

// ruleCost is what the findings of one rule cost together.
type ruleCost struct {
	score.Term
	Times int
}

// Costs returns the score's terms, merged by rule.
func (v serverView) Costs() (costs []ruleCost) {
	for _, term := range v.Scoring.Terms {
		if at := slices.IndexFunc(costs, func(c ruleCost) bool { return c.Rule == term.Rule }); at >= 0 {
			costs[at].Points += term.Points
			costs[at].Times++
		} else {
			costs = append(costs, ruleCost{term, 1})
		}
	}
	return costs
}

// findingView is a finding that starts open or folded.
type findingView struct {
	Finding
	Open bool
}

// FindingViews opens the first finding of each rule that is more than information.
func (v serverView) FindingViews() []findingView {
	seen := map[string]bool{}
	return mapped(v.Findings, func(f Finding) findingView {
		open := !seen[f.Rule] && f.Severity != evidence.Info && f.Suppressed == nil
		seen[f.Rule] = true
		return findingView{f, open}
	})
}

// KnownLevel is the capability level, or nothing where no tools were seen.
func (v serverView) KnownLevel() string { return v.knownLevel() }

// Tally counts the findings of each severity that has any.
func (v serverView) Tally() []Count {
	counts := mapped(Severities, func(s evidence.Severity) Count { return Count{Label: string(s), Servers: v.Count(s)} })
	return slices.DeleteFunc(counts, func(c Count) bool { return c.Servers == 0 })
}

// Keys returns what each column of the overview sorts by, after the name.
func (v serverView) Keys() []int {
	level := slices.Index([]string{"minimal", "moderate", "high", "critical"}, v.knownLevel())
	return []int{v.standing(), level, len(v.Tools), v.Context.Tokens, v.Worst().Rank()*1e6 + v.Count(v.Worst())}
}

// Keywords returns what the search finds beyond the row's own text.
func (v serverView) Keywords() string {
	words := append([]string{v.Target, string(v.Status), string(v.Kind), v.allowed()}, v.Rules()...)
	for _, c := range v.columns() {
		words = append(words, string(c))
	}
	return strings.Join(append(words, toolNames(v.Server, func(*Tool) bool { return true })...), " ")
}

// grid sets tools against the capabilities that any of them has.
type grid struct {
	Columns []evidence.Capability
	Rows    []gridRow
	More    int
}

type gridRow struct {
	*Tool
	Cells []gridCell
}

type gridCell struct{ State, Mark, Label, Why string }

func (v serverView) columns() []evidence.Capability {
	return slices.DeleteFunc(slices.Clone(Capabilities), func(c evidence.Capability) bool {
		return !slices.ContainsFunc(v.Tools, func(t Tool) bool { return t.Has(c) })
	})
}

// Grid returns the tools-by-capabilities grid.
func (v serverView) Grid() grid {
	g := grid{Columns: v.columns(), More: max(0, len(v.Tools)-maxGridRows)}
	for i := range len(v.Tools) - g.More {
		t := &v.Tools[i]
		g.Rows = append(g.Rows, gridRow{t, mapped(g.Columns, t.cell)})
	}
	return g
}

// Legend explains the grid's marks.
func (grid) Legend() []gridCell { return gridStates[:] }

var gridStates = [...]gridCell{
	{State: "declared", Mark: "○", Label: "declared"},
	{State: "both", Mark: "●", Label: "declared and observed"},
	{State: "undeclared", Mark: "▲", Label: "observed, not declared"},
	{State: "source", Mark: "◇", Label: "only in source"},
}

func (t *Tool) cell(c evidence.Capability) gridCell {
	var cell gridCell
	switch {
	case slices.Contains(t.Undeclared, c):
		cell = gridStates[2]
	case slices.Contains(t.Observed, c):
		cell = gridStates[1]
	case slices.Contains(t.Declared, c):
		cell = gridStates[0]
	case slices.Contains(t.InSource, c):
		cell = gridStates[3]
	}
	for _, r := range t.Reasons {
		if r.Capability == c {
			cell.Why = r.Text
		}
	}
	return cell
}
