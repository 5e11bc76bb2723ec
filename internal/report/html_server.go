package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/score"
)

const maxGridRows = 200

// serverView is one server on the page.
type serverView struct {
	*Server
	N        int
	Detailed bool
	key      string // its name in the address
	parts    []*Server
	values   map[string][]string // for each filter
}

// Link is the address of its row, opened.
func (v serverView) Link() string { return "#" + url.Values{"server": {v.key}}.Encode() }

// ShortName is the name in its row.
func (v serverView) ShortName() string { return clip.Head(v.Name, maxName) }

// Aside follows the name in its row: its version, and its kind unless it is a server on its own.
func (v serverView) Aside() string {
	return strings.TrimSpace(clip.Head(v.Version, maxTableName) + " " + v.what())
}

// Headline is what its closed row says: the worst finding, or why the scan did not finish.
func (v serverView) Headline() string {
	f := v.WorstFinding()
	if trouble, _, _ := strings.Cut(v.Trouble(), "\n"); f == nil || trouble != "" && f.Severity == evidence.Info {
		return clip.Head(trouble, maxVerdictTitle)
	}
	return clip.Head(f.Title, maxVerdictTitle)
}

// GradeClass names the colour of the grade. A good one that rests on little gets none.
func (v serverView) GradeClass() string {
	if v.NotRun {
		return "info not-run"
	} else if v.Grade == nil || *v.Grade <= "B" && v.GradeNote != "" {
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
	facts = append(facts, [2]string{"Changed", v.Detail.Change}, [2]string{"Scanned", v.Detail.Day},
		[2]string{"Reused", v.reuse()})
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

// WitnessViews returns the flows to draw.
func (v serverView) WitnessViews() []witnessView {
	return mapped(v.Detail.Witnesses, func(w evidence.Witness) witnessView { return witnessView{w, v.Kind, isFake(w)} })
}

type witnessView struct {
	evidence.Witness
	Of   evidence.Kind
	Fake bool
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
	Link string
	Note string // that its secrets are fake
}

// FindingViews opens the first finding of each rule that is more than information.
func (v serverView) FindingViews() []findingView {
	seen := map[string]bool{}
	return mapped(v.Findings, func(f Finding) findingView {
		open := !seen[f.Rule] && f.Severity != evidence.Info && f.Suppressed == nil
		seen[f.Rule] = true
		view := findingView{Finding: f, Open: open, Link: v.Link() + "&finding=" + url.QueryEscape(f.ID)}
		if f.aboutFakes() {
			view.Note = fakeNote
		}
		return view
	})
}

// fakeNote goes with each finding whose evidence may look like a leak of the reader's own secrets.
const fakeNote = "The secrets and private files named here were fakes that belljar planted."

// aboutFakes reports whether a finding tells of canaries or decoys.
func (f *Finding) aboutFakes() bool {
	return f.Witness != nil && isFake(*f.Witness) ||
		slices.Contains([]string{"capability.decoy_read", "flow.secret_to_network", "flow.secret_to_model"}, f.Rule)
}

func isFake(w evidence.Witness) bool { return w.Kind != "" && w.Kind != evidence.CanaryArgument }

// KnownLevel is the capability level, or nothing where no tools were seen.
func (v serverView) KnownLevel() string { return v.knownLevel() }

// Tally counts the findings of each severity that has any.
func (v serverView) Tally() []Count {
	counts := mapped(Severities, func(s evidence.Severity) Count { return Count{Label: string(s), Servers: v.Count(s)} })
	return slices.DeleteFunc(counts, func(c Count) bool { return c.Servers == 0 })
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

type gridCell struct {
	Capability              evidence.Capability
	State, Mark, Label, Why string
}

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
	cell.Capability = c
	for _, r := range t.Reasons {
		if r.Capability == c {
			cell.Why = r.Text
		}
	}
	return cell
}
