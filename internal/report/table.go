package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/report/term"
)

const maxTableName = 40

// summaryTable adds one row for each target to a page. A column that fits none of their kinds is left out.
func summaryTable(page *term.Page, servers []*Server) {
	rows := [][]term.Span{Header("SERVER", "KIND", "GRADE", "SCORE", "CAPABILITY", "TOOLS", "TOKENS", "FINDINGS")}
	starred, anyServer, anyOther := false, false, false
	listed := map[string]bool{}
	for _, s := range servers {
		name := clip.Head(s.Name, maxTableName)
		if listed[s.PartOf] {
			name = "  " + clip.Head(strings.TrimPrefix(s.Name, s.PartOf+":"), maxTableName)
		} else {
			clear(listed)
		}
		listed[s.Name], anyServer, anyOther = !s.IsServer(), anyServer || s.IsServer(), anyOther || !s.IsServer()
		points, level, tools, tokens := "-", cmp.Or(s.knownLevel(), "-"), "-", "-"
		if s.Graded() {
			points = strconv.Itoa(*s.Score)
		}
		if s.Coverage.Surface != "none" {
			tools, tokens = Thousands(len(s.Tools)), Thousands(s.Context.Tokens)
		}
		outcome := SeverityInk(s.Worst()).Of(s.tally())
		switch {
		case s.Status != evidence.Scanned && len(s.Findings) == 0:
			outcome = GradeInk(s).Of(string(s.Status))
		case s.Status != evidence.Scanned:
			outcome.Text = string(s.Status) + "; " + outcome.Text
		}
		if previous := s.Detail.Previous; previous != nil && previous.Notable && !s.IsServer() && !s.driftIsAside() {
			outcome.Text += "; since the previous scan: " + clip.Head(previous.Summary, maxName)
		}
		rows = append(rows, []term.Span{
			term.Plain.Of(name), term.Plain.Of(string(s.Kind)), GradeInk(s).Of(s.Mark()), term.Plain.Of(points),
			term.Plain.Of(level), term.Plain.Of(tools), term.Plain.Of(tokens), outcome,
		})
		starred = starred || s.Graded() && s.GradeNote != ""
	}
	const kindColumn, toolsColumn = 1, 5
	note := "* behaviour not observed or only in part"
	if anyServer {
		note += ", or no tool exercised"
	}
	if anyOther {
		rows[0][0] = term.Faint.Of("NAME")
	}
	for i := range rows {
		if !anyOther {
			rows[i] = slices.Delete(rows[i], kindColumn, kindColumn+1)
		} else if !anyServer {
			rows[i] = slices.Delete(rows[i], toolsColumn, toolsColumn+2)
		}
	}
	if page.Table(0, rows); starred {
		page.Line(term.Faint.Of(note))
	}
}

// Header returns the first row of a table.
func Header(titles ...string) []term.Span { return mapped(titles, term.Faint.Of) }

// GradeInk is the colour of a server's verdict.
func GradeInk(s *Server) term.Ink {
	switch {
	case s.Status == evidence.Skipped:
		return term.Faint
	case !s.Graded() || *s.Grade >= "D":
		return term.Red
	case *s.Grade == "C" || s.Status == evidence.Partial:
		return term.Yellow
	}
	return term.Green
}

// SeverityInk is the colour of a severity.
func SeverityInk(severity evidence.Severity) term.Ink {
	switch severity {
	case evidence.Critical, evidence.High:
		return term.Red
	case evidence.Medium:
		return term.Yellow
	case evidence.Low:
		return term.Cyan
	}
	return term.Plain
}
