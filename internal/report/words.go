package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/plainjson"
	"belljar/internal/evidence"
	"belljar/internal/judge/capability"
)

// This file holds the phrases that several formats share. They are not yet escaped.

// Severities lists the severities, worst first.
var Severities = []evidence.Severity{evidence.Critical, evidence.High, evidence.Medium, evidence.Low, evidence.Info}

// Trouble says why a server was not fully scanned.
func (s *Server) Trouble() string {
	switch {
	case s.Error != nil:
		return *s.Error
	case s.Status == evidence.Skipped && len(s.Coverage.Caveats) > 0:
		return s.Coverage.Caveats[0]
	}
	return ""
}

// reuse says from when a reused run is, or is empty.
func (s *Server) reuse() string {
	if s.ReusedFrom == "" {
		return ""
	}
	return "the run of " + s.ReusedFrom + ", as it is unchanged; judged anew"
}

// Graded reports whether the server has a grade that may be set beside others.
func (s *Server) Graded() bool { return s.Grade != nil && !s.NotRun }

// Mark is the grade, starred where it has a note.
func (s *Server) Mark() string {
	switch {
	case s.NotRun:
		return "not run"
	case s.Grade == nil:
		return "-"
	case s.GradeNote != "":
		return *s.Grade + "*"
	}
	return *s.Grade
}

// Count returns the number of findings of one severity that the user has not accepted.
func (s *Server) Count(severity evidence.Severity) int {
	n := 0
	for _, f := range s.Findings {
		if f.Severity == severity && f.Suppressed == nil {
			n++
		}
	}
	return n
}

// Rules returns the rules of the findings that the user has not accepted, worst first.
func (s *Server) Rules() []string {
	var ids []string
	for _, f := range s.Findings {
		if f.Suppressed == nil {
			ids = append(ids, f.Rule)
		}
	}
	return distinct(ids)
}

// knownLevel is the capability level, or nothing where neither tools nor files were seen.
func (s *Server) knownLevel() string {
	if s.Coverage.Surface == "none" && s.Extension == nil {
		return ""
	}
	return string(s.Level)
}

// powers gives the reasons for the capability level, without the tools that each names.
func (s *Server) powers() string {
	return joined(capability.Phrases(s.can))
}

// can reports whether it declares a capability, or was seen to use it.
func (s *Server) can(c evidence.Capability) bool { return s.declares(c) || s.wasSeenTo(c) }

func (s *Server) wasSeenTo(c evidence.Capability) bool {
	return slices.ContainsFunc(s.Tools, func(t Tool) bool { return slices.Contains(t.Observed, c) })
}

// tally is "1 critical, 2 low".
func (s *Server) tally() string {
	var parts []string
	open := 0
	for _, severity := range Severities {
		if n := s.Count(severity); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
			open += n
		}
	}
	if accepted := len(s.Findings) - open; accepted > 0 {
		parts = append(parts, fmt.Sprintf("%d accepted", accepted))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// sum spells out the score: "100 - 40 capability; a critical finding caps it at 39".
func (s *Server) sum() string {
	if s.Scoring == nil {
		return ""
	}
	var parts, categories []string
	for _, term := range s.Scoring.Terms {
		if !slices.Contains(categories, term.Category) {
			categories = append(categories, term.Category)
		}
	}
	if len(categories) > 0 {
		parts = append(parts, "100"+strings.Join(mapped(categories, func(c string) string {
			return fmt.Sprintf(" - %d (%s)", s.Scoring.Categories[c], c)
		}), ""))
	}
	if limit := s.Scoring.Cap; limit != nil {
		parts = append(parts, fmt.Sprintf("%s caps it at %d", limit.Reason, limit.At))
	}
	return cmp.Or(strings.Join(parts, "; "), "nothing counts against it")
}

// seen says what the scan covered.
func (s *Server) seen() string {
	if !s.IsServer() {
		return s.seenOfExtension()
	}
	c := s.Coverage
	parts := []string{"no tool list", "source not read", "behaviour not observed", "tools not called"}
	if c.Surface != "none" {
		parts[0] = c.Surface + " tool list"
	}
	if c.Source {
		parts[1] = "source read"
	}
	if c.Observed && s.NotRun {
		parts[2] = "only its install and start observed"
	} else if c.Observed {
		parts[2] = "behaviour observed"
	}
	if c.Probed {
		parts[3] = fmt.Sprintf("%d of %s exercised", c.Exercised, Plural(len(s.Tools), "tool"))
	}
	return strings.Join(parts, ", ")
}

// wall says how the server was confined.
func (s *Server) wall() string {
	c := s.Coverage
	if c.Wall == "" {
		return ""
	}
	text := c.Wall + ", network off"
	if c.Network == "open" {
		text = c.Wall + ", network open"
	}
	if c.Observed && c.Linger > 0 && s.IsServer() {
		text += fmt.Sprintf(", watched for %g s after its list", c.Linger)
	}
	return text
}

// cost says what the surface holds and what it costs.
func (s *Server) cost() string {
	parts := []string{Plural(len(s.Tools), "tool")}
	if n := len(s.Prompts); n > 0 {
		parts = append(parts, Plural(n, "prompt"))
	}
	if n := len(s.Resources); n > 0 {
		parts = append(parts, Plural(n, "resource"))
	}
	return fmt.Sprintf("%s: %s, about $%.4f a request at $%g per million",
		strings.Join(parts, ", "), Plural(s.Context.Tokens, "token"), s.Context.Price, s.Context.PricePerMillion)
}

func proofText(p Proof) string {
	place := p.File
	if p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
	}
	if p.File == "" || strings.Contains(p.Text, place) {
		return p.Text
	}
	return place + ": " + p.Text
}

// reproduction returns the exact request behind a finding's witness, if it has one.
func reproduction(f Finding) string {
	w := f.Witness
	if w == nil || w.Tool == "" || f.Command != "" {
		return ""
	}
	params := struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
	}{w.Tool, w.Arguments}
	data, err := plainjson.Marshal(params)
	if err != nil {
		return ""
	}
	return "tools/call " + string(data)
}

// Plural is "1 tool" or "1,200 tools".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Thousands spells a count with separators.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

func joined[T ~string](items []T) string {
	return strings.Join(texts(items), ", ")
}

// some lists the first few names, and counts the rest.
func some(names []string, limit int) string {
	if len(names) <= limit {
		return joined(names)
	}
	return fmt.Sprintf("%s and %d more", joined(names[:limit]), len(names)-limit)
}
