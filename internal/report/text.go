package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/report/term"
)

// How much is shown before the rest is folded away.
const (
	foldNames   = 4
	foldProofs  = 4
	foldCaveats = 5
	foldBytes   = 320
	maxName     = 80
)

const (
	fieldIndent   = 16
	findingIndent = 12
)

// textReport writes the terminal report.
type textReport struct {
	term.Page
	verbose bool
	folded  bool
}

func newTextReport(style Style) *textReport {
	return &textReport{Page: term.Page{Color: style.Color, Width: style.Width}, verbose: style.Verbose}
}

func writeText(w io.Writer, r *Report, style Style) error {
	t := newTextReport(style)
	l := layOut(r.Servers, t.verbose)
	if len(r.Servers) > 0 {
		t.opening(verdictOn(r))
	}
	if r.Fleet == nil || t.verbose {
		for _, s := range l.with(inFull) {
			t.server(s, l.parts[s])
			if len(r.Servers) > 1 || r.Fleet != nil {
				t.Line()
			}
		}
	}
	switch {
	case r.Fleet != nil:
		t.fleet(r)
	case len(r.Servers) == 0:
		t.Line(term.Plain.Of("No servers were scanned. Name a config with --from FILE, or a server: belljar scan npx:PACKAGE"))
	case len(r.Servers) > 1:
		t.overview(l)
	}
	if r.Fleet == nil {
		t.reused(r.Servers)
	}
	return t.finish(w)
}

// reused says how to have the unchanged servers run after all.
func (t *textReport) reused(servers []Server) {
	if n := len(slices.DeleteFunc(slices.Clone(servers), func(s Server) bool { return s.ReusedFrom == "" })); n > 0 {
		t.Line(term.Faint.Of("Not run again: " + Plural(n, "unchanged server") + "; --fresh runs them all."))
	}
}

func (t *textReport) opening(v verdict) {
	t.Line(v.ink.Of(v.Sentence))
	if v.Next != "" {
		t.unwrapped(func() { t.Line(term.Faint.Of("Next, "+v.Why+": "), term.Cyan.Of(v.Next)) })
	}
	t.Line()
}

// unwrapped keeps whole the lines that are there to be copied.
func (t *textReport) unwrapped(write func()) {
	width := t.Width
	t.Width = 0
	write()
	t.Width = width
}

func (t *textReport) finish(w io.Writer) error {
	if t.folded {
		t.Line(term.Faint.Of("Some of this is folded; --verbose shows it all."))
	}
	_, err := t.WriteTo(w)
	return err
}

func (t *textReport) server(s *Server, parts []*Server) {
	heading := []term.Span{term.Bold.Of(clip.Head(s.Name, maxName))}
	if s.Version != "" {
		heading = append(heading, term.Plain.Of(" "+clip.Head(s.Version, maxName)))
	}
	if s.Target != s.Name {
		heading = append(heading, aside(t.clip(s.Target)))
	}
	t.Line(heading...)

	if what := s.what(); what != "" {
		t.field("Kind", term.Plain.Of(what))
	}
	if len(parts) > 0 {
		t.field("Parts", term.Plain.Of(countKinds(parts)), aside(t.names(mapped(parts, func(p *Server) string { return clip.Head(p.Name, maxName) }))))
	}
	t.grade(s)
	if s.Grade != nil {
		t.coverage(s)
	}
	if s.Coverage.Surface != "none" {
		t.field("Context", term.Plain.Of(s.cost()))
	}
	if s.knownLevel() != "" {
		t.capabilities(s)
	}
	if allowed := s.allowed(); allowed != "" {
		t.field("Allowed tools", term.Plain.Of(t.clip(allowed)), aside("declared: the agent uses these for it without asking"))
	}
	if drift := cmp.Or(s.Drift, s.Detail.Previous); drift != nil && !s.driftIsAside() {
		t.field("Drift", term.Plain.Of(drift.Summary), term.Faint.Of(" (against "+drift.Against+")"))
	}
	if s.Grade != nil || len(s.Findings) > 0 {
		t.field("Findings", SeverityInk(s.Worst()).Of(s.tally()))
	}
	if t.verbose {
		t.tools(s)
	}
	t.findings(s)
}

func (t *textReport) findings(s *Server) {
	fixes, inList := map[string]bool{}, true
	for _, alike := range t.foldAlike(s.Findings) {
		f := alike[0]
		if !t.verbose && f.takesALine() {
			if !inList {
				t.Line()
			}
			inList = true
			t.findingInALine(f)
			continue
		}
		inList = false
		if fixes[f.Fix] && !t.verbose {
			f.Fix = "as above"
		}
		fixes[f.Fix] = true
		t.finding(f, alike[1:]...)
	}
}

// driftIsAside keeps the comparison with a previous scan out of a static
// report, which must be the same from run to run.
func (s *Server) driftIsAside() bool {
	return s.Drift == nil && s.Detail.Previous != nil && s.Coverage.Wall == "" && s.Coverage.Surface != string(evidence.Live)
}

// WriteAsides writes, for stderr, the Drift lines that the text report leaves out.
func (r *Report) WriteAsides(w io.Writer) {
	t := newTextReport(StyleFor(w, false))
	for _, s := range layOut(r.Servers, true).order {
		if s.driftIsAside() && (s.IsServer() || len(r.Servers) == 1 || s.Detail.Previous.Notable) {
			t.field("Drift", term.Plain.Of(s.Detail.Previous.Summary), term.Faint.Of(" ("+s.Name+", against "+s.Detail.Previous.Against+")"))
		}
	}
	_, _ = t.WriteTo(w) // the report itself is written
}

func (t *textReport) grade(s *Server) {
	if s.NotRun {
		t.field("Grade", GradeInk(s).Of(s.Mark()), aside("it never started, so it is not known to be safe"))
	} else if s.Grade != nil {
		t.field("Grade", GradeInk(s).Of(fmt.Sprintf("%s  %d/100", s.Mark(), *s.Score)), aside(s.sum()))
		if s.GradeNote != "" {
			t.field("", term.Yellow.Of("* "+s.GradeNote))
		}
	}
	if s.Status != evidence.Scanned {
		lines := strings.Split(strings.TrimSpace(s.Trouble()), "\n")
		t.field("Status", GradeInk(s).Of(string(s.Status)), term.Plain.Of("  "+lines[0]))
		for _, line := range lines[1:] {
			t.field("", term.Plain.Of(line))
		}
	}
}

func (t *textReport) coverage(s *Server) {
	c := s.Coverage
	if s.ReusedFrom != "" {
		t.field("Reused", term.Plain.Of(s.reuse()))
	}
	if c.Wall != "" {
		t.field("Wall", term.Plain.Of(s.wall()))
	}
	if t.verbose && len(c.Limits) > 0 {
		t.field("Limits", term.Plain.Of(joined(c.Limits)))
	}
	if len(c.Supplied) > 0 {
		t.field("Supplied", term.Plain.Of(t.clip(joined(c.Supplied))))
	}
	if len(c.StandIns) > 0 {
		t.field("Stand-ins", term.Plain.Of(t.names(c.StandIns)))
	}
	t.field("Coverage", term.Plain.Of(s.seen()))
	if idle := toolNames(s, func(tool *Tool) bool { return !tool.Exercised }); c.Probed && len(idle) > 0 {
		t.field("", term.Faint.Of("- not exercised: "+t.names(idle)))
	}
	shown := t.shown(len(c.Caveats), foldCaveats)
	for _, caveat := range c.Caveats[:shown] {
		t.Hang(term.Faint.Of(strings.Repeat(" ", fieldIndent)+"-"), fieldIndent+2, term.Faint.Of(t.clip(caveat)))
	}
	if shown < len(c.Caveats) {
		t.field("", term.Faint.Of(fmt.Sprintf("- and %d more", len(c.Caveats)-shown)))
	}
}

// capabilities sets declared against observed, one row for each capability.
// Where nothing needs a look, only what was not declared gets a row.
func (t *textReport) capabilities(s *Server) {
	t.field("Capabilities", term.Bold.Of(string(s.Level)), aside(s.powers()))
	var rows [][]term.Span
	for _, c := range Capabilities {
		label := term.Cyan.Of(string(c))
		row := func(ink term.Ink, basis string, has func(*Tool) bool) {
			if names := toolNames(s, has); len(names) > 0 {
				rows = append(rows, []term.Span{label, ink.Of(basis), term.Plain.Of(t.names(names))})
				label = term.Span{}
			}
		}
		in := func(list []evidence.Capability) bool { return slices.Contains(list, c) }
		row(term.Yellow, "seen, not declared", func(x *Tool) bool { return in(x.Undeclared) })
		if !t.verbose && !s.Worst().AtLeast(evidence.Medium) {
			t.folded = t.folded || slices.ContainsFunc(s.Tools, func(x Tool) bool { return x.Has(c) })
			continue
		}
		row(term.Faint, "declared and seen", func(x *Tool) bool { return in(x.Observed) && !in(x.Undeclared) })
		row(term.Faint, "declared, not seen", func(x *Tool) bool { return in(x.Unobserved) })
		row(term.Faint, "declared", func(x *Tool) bool { return in(x.Declared) && !in(x.Observed) && !in(x.Unobserved) })
		row(term.Faint, "only in source", func(x *Tool) bool { return in(x.InSource) && !in(x.Declared) && !in(x.Observed) })
	}
	t.Table(fieldIndent, rows)
}

func (t *textReport) tools(s *Server) {
	if len(s.Tools) == 0 {
		return
	}
	rows := [][]term.Span{Header("TOOL", "TOKENS", "EXERCISED", "DECLARED", "OBSERVED")}
	for _, tool := range s.Tools {
		exercised := "no"
		if tool.Exercised {
			exercised = "yes"
		}
		rows = append(rows, mapped([]string{
			clip.Head(tool.Name, maxName), Thousands(tool.Tokens), exercised, joined(tool.Declared), joined(tool.Observed),
		}, term.Plain.Of))
	}
	t.Line()
	t.Table(2, rows)
}

// findingInALine gives a finding's title and tool, and its rule where the line has room.
func (t *textReport) findingInALine(f Finding) {
	t.folded = true
	title, rule := t.clip(f.Title), aside(f.Rule)
	if f.Tool != nil {
		title += " (" + clip.Head(*f.Tool, maxName) + ")"
	}
	title = escape.Line(title)
	if room := t.Width - findingIndent; t.Width > 0 && term.Columns(title+rule.Text) > room {
		title, rule = term.Cut(title, room), term.Span{}
	}
	t.Hang(term.Plain.Of("  INFO"), findingIndent, term.Plain.Of(title), rule)
}

// finding writes a finding in full, and names the tools that have the same.
func (t *textReport) finding(f Finding, alike ...Finding) {
	const indent = findingIndent
	label, ink := strings.ToUpper(string(f.Severity)), SeverityInk(f.Severity)
	if f.Suppressed != nil {
		label, ink = "ACCEPTED", term.Faint
	}
	about := []string{f.Rule, string(f.Confidence)}
	if f.Tool != nil {
		about = append(about, "tool "+clip.Head(*f.Tool, maxName))
	}
	if t.verbose {
		about = append(about, f.OWASP...)
	}
	t.Line()
	t.Hang(ink.Of("  "+label), indent, term.Bold.Of(t.clip(f.Title)))
	t.Hang(term.Span{}, indent, term.Faint.Of(strings.Join(append(about, "id "+f.ID), " · ")))
	note := func(label string, span term.Span) {
		label = strings.Repeat(" ", indent) + label
		t.Hang(term.Faint.Of(label), term.Columns(label)+1, span)
	}
	if f.Suppressed != nil {
		note("Reason:", term.Plain.Of(f.Suppressed.Reason))
		if !t.verbose {
			return
		}
	}
	shown := t.shown(len(f.Evidence), foldProofs)
	for _, p := range f.Evidence[:shown] {
		note("│", term.Plain.Of(t.clip(proofText(p))))
	}
	if shown < len(f.Evidence) {
		note("│", term.Faint.Of(fmt.Sprintf("and %d more", len(f.Evidence)-shown)))
	}
	if call := reproduction(f); call != "" {
		t.unwrapped(func() { note("Reproduce:", term.Cyan.Of(call)) })
	}
	if f.Command != "" {
		note("Command:", term.Plain.Of(t.clip(f.Command)))
	}
	if len(alike) > 0 {
		t.folded = true
		note("Also in:", term.Plain.Of(strings.Join(mapped(alike, func(other Finding) string {
			return clip.Head(*other.Tool, maxName) + " (id " + other.ID + ")"
		}), ", ")))
	}
	note("Fix:", term.Plain.Of(f.Fix))
}

func (t *textReport) field(label string, value ...term.Span) {
	t.Hang(term.Faint.Of("  "+label), fieldIndent, value...)
}

// shown returns how many of n items to show. Folding a single one would save nothing.
func (t *textReport) shown(n, limit int) int {
	if t.verbose || n <= limit+1 {
		return n
	}
	t.folded = true
	return limit
}

func (t *textReport) names(names []string) string {
	return some(names, t.shown(len(names), foldNames))
}

func (t *textReport) clip(text string) string {
	limit := foldBytes
	if t.verbose {
		limit = math.MaxInt
	}
	t.folded = t.folded || len(text) > limit
	return clip.Head(text, limit)
}

// aside is a remark after a value.
func aside(text string) term.Span {
	if text == "" {
		return term.Span{}
	}
	return term.Faint.Of("  " + text)
}

func toolNames(s *Server, keep func(*Tool) bool) []string {
	var names []string
	for i := range s.Tools {
		if keep(&s.Tools[i]) {
			names = append(names, clip.Head(s.Tools[i].Name, maxName))
		}
	}
	return names
}
