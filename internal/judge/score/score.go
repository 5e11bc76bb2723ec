// Package score turns a server's findings into a score and a grade.
package score

import (
	"cmp"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// Rubric is the version of the severity table, and of the weights, caps and grade bands in this file.
const Rubric = 2

const (
	full        = 100
	criticalCap = 39
	partialCap  = 89
)

// Score is a server's score with the sum behind it: 100 less the terms'
// points, never below 0, and at most the cap.
type Score struct {
	Value int    `json:"-"`
	Terms []Term `json:"terms"`
	// Categories holds the points lost to each rule family.
	Categories map[string]int `json:"categories"`
	// Cap is set only where it lowered the score.
	Cap *Cap `json:"cap"`
}

// Term is what one finding costs.
type Term struct {
	Finding  string            `json:"finding"`
	Rule     string            `json:"rule"`
	Category string            `json:"category"`
	Severity evidence.Severity `json:"severity"`
	Points   int               `json:"points"`
}

// Cap is a ceiling on the score.
type Cap struct {
	At     int    `json:"at"`
	Reason string `json:"reason"`
}

// Of scores the findings of one server; partial says that its scan did not finish.
// Each repeat of a rule counts half as much as the one before, worst first, so
// that one flaw shared by many tools does not outweigh several different flaws.
func Of(findings []finding.Finding, partial bool) Score {
	counted := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !Counts(f) })
	slices.SortStableFunc(counted, func(a, b finding.Finding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})

	s := Score{Value: full, Terms: []Term{}, Categories: map[string]int{}}
	repeats := map[string]int{}
	for _, f := range counted {
		term := Term{f.ID, f.Rule, finding.Family(f.Rule), f.Severity, weight(f.Severity) >> repeats[f.Rule]}
		repeats[f.Rule]++
		s.Terms = append(s.Terms, term)
		s.Categories[term.Category] += term.Points
		s.Value = max(0, s.Value-term.Points)
	}
	if len(counted) > 0 && counted[0].Severity == evidence.Critical {
		s.Limit(criticalCap, "a critical finding")
	}
	if partial {
		s.Limit(partialCap, "an unfinished scan")
	}
	return s
}

// Limit lowers the score to a cap, if it is above it.
func (s *Score) Limit(at int, reason string) {
	if s.Value > at {
		s.Value, s.Cap = at, &Cap{at, reason}
	}
}

// LimitToPart keeps a plugin or a skill from scoring better than a part that it brings.
func (s *Score) LimitToPart(name string, points int) { s.Limit(points, "its part "+name) }

// Counts reports whether a finding enters the score.
func Counts(f finding.Finding) bool {
	return weight(f.Severity) > 0 && f.Accepted == nil && !finding.AboutConfig(f.Rule)
}

func weight(s evidence.Severity) int {
	switch s {
	case evidence.Critical:
		return 40
	case evidence.High:
		return 20
	case evidence.Medium:
		return 8
	case evidence.Low:
		return 3
	}
	return 0
}

// Grade returns the letter for a score.
func Grade(value int) string {
	switch {
	case value >= 90:
		return "A"
	case value >= 75:
		return "B"
	case value >= 60:
		return "C"
	case value >= 40:
		return "D"
	}
	return "F"
}
