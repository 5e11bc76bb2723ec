package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/report/term"
)

const maxVerdictTitle = 120

// verdict opens a report: one sentence, and the command to run next, if there is one.
type verdict struct {
	Sentence  string
	Next, Why string
	ink       term.Ink
}

// concern is how much a target needs its reader.
type concern int

const (
	noConcern concern = iota
	notFullySeen
	needsALook // a medium finding, or drift from a pin
	notFinished
	alarming // a high or critical finding
)

func (s *Server) concern() concern {
	switch worst := s.Worst(); {
	case worst.AtLeast(evidence.High):
		return alarming
	case s.unfinished():
		return notFinished
	case worst == evidence.Medium, s.Drift != nil && s.Drift.Notable:
		return needsALook
	case s.GradeNote != "", s.Status == evidence.Skipped:
		return notFullySeen
	}
	return noConcern
}

// WorstFinding returns the first of the worst findings that the user has not accepted, or nil.
func (s *Server) WorstFinding() *Finding {
	worst := s.Worst()
	if at := slices.IndexFunc(s.Findings, func(f Finding) bool { return f.Suppressed == nil && f.Severity == worst }); at >= 0 {
		return &s.Findings[at]
	}
	return nil
}

// verdictOn sums up a report that has at least one target.
func verdictOn(r *Report) verdict {
	worst := &r.Servers[0]
	for i := range r.Servers {
		s := &r.Servers[i]
		// A plugin is as bad as its worst part, so the one that has the finding is named.
		if cmp.Or(cmp.Compare(s.concern(), worst.concern()), s.Worst().Rank()-worst.Worst().Rank(), worst.urgency()-s.urgency()) > 0 {
			worst = s
		}
	}
	v := verdict{Sentence: worst.sentence(), ink: term.Yellow}
	if len(r.Servers) > 1 {
		v.Sentence = sentenceOnMany(r.Servers, worst)
	}
	pending := r.Fleet != nil && r.Fleet.Pending > 0
	if pending {
		v.Sentence = strings.TrimSuffix(v.Sentence, ".") + "; " + Plural(r.Fleet.Pending, "scan") + " still to come."
	}
	if concern := worst.concern(); concern == alarming {
		v.ink = term.Red
	} else if concern == noConcern && !pending {
		v.ink = term.Green
	}
	v.Next, v.Why = nextStep(r, worst)
	return v
}

func (s *Server) sentence() string {
	name, f := clip.Head(s.Name, maxName), s.WorstFinding()
	graded := name + " (" + s.gradeText() + ")"
	switch concern := s.concern(); {
	case concern == alarming && finding.AboutConfig(f.Rule):
		return "Mend how " + name + " is set up: " + f.clause()
	case concern == alarming && f.Severity == evidence.Critical:
		return "Do not use " + graded + " as it is: " + f.clause()
	case concern == alarming:
		return "Review " + graded + " before you use it: " + f.clause()
	case s.Status == evidence.Skipped:
		return name + " was skipped, so it is not known to be safe."
	case s.Grade == nil:
		return name + " could not be scanned, so it is not known to be safe."
	case s.NotRun:
		return name + " never started, so it is not known to be safe."
	case concern == notFinished:
		return "The scan of " + name + " did not finish, so it is not known to be safe."
	case concern == needsALook && s.Worst() == evidence.Medium:
		return graded + " needs a look: " + f.clause()
	case concern == needsALook:
		return graded + " differs from its pin."
	case s.GradeNote != "":
		graded = name + " (" + s.gradeText() + ": " + s.GradeNote + ")"
	}
	return "Nothing alarming was found in " + graded + butAccepted([]Server{*s}) + "."
}

func sentenceOnMany(servers []Server, worst *Server) string {
	counts, all := map[concern]int{}, make([]*Server, len(servers))
	for i := range servers {
		all[i] = &servers[i]
		counts[all[i].concern()]++
	}
	var clauses []string
	say := func(c concern, one, several string) {
		if counts[c] == 1 {
			clauses = append(clauses, "1 "+one)
		} else if counts[c] > 1 {
			clauses = append(clauses, Thousands(counts[c])+" "+several)
		}
	}
	if worst.concern() <= notFullySeen {
		say(notFullySeen, "was not fully observed", "were not fully observed")
		found := "Nothing alarming was found in " + countKinds(all) + butAccepted(servers)
		return strings.Join(append([]string{found}, clauses...), "; ") + "."
	}
	say(alarming, "has a high or critical finding", "have a high or critical finding")
	say(notFinished, "could not be fully scanned", "could not be fully scanned")
	say(needsALook, "needs a look", "need a look")
	total := countKinds(all)
	if slices.ContainsFunc(all, func(s *Server) bool { return s.Kind != worst.Kind }) {
		total = Plural(len(all), "target")
	}
	return fmt.Sprintf("Of %s, %s; start with %s (%s).",
		total, strings.Join(clauses, ", "), clip.Head(worst.Name, maxName), worst.gradeText())
}

func butAccepted(servers []Server) string {
	for i := range servers {
		if slices.ContainsFunc(servers[i].Findings, func(f Finding) bool { return f.Suppressed != nil }) {
			return ", apart from what you accepted"
		}
	}
	return ""
}

func (s *Server) gradeText() string {
	if s.Graded() {
		return "grade " + s.Mark()
	} else if s.NotRun {
		return s.Mark()
	}
	return string(s.Status)
}

// clause ends a sentence with the finding's title.
func (f *Finding) clause() string {
	return strings.TrimSuffix(clip.Head(f.Title, maxVerdictTitle), ".") + "."
}

// nextStep returns a command and what it is for. It offers to approve only a scan that gave no cause for concern.
func nextStep(r *Report, worst *Server) (command, why string) {
	q, concern := worst.Detail.Request, worst.concern()
	named := q != nil && !q.ByName && len(q.Targets)+len(q.After) > 0
	shallow := func(flag string) bool { return flag == "static" || flag == "no-probe" }
	every := func(string) bool { return true }
	harden := func() (command, why string) {
		return q.as("harden", func(flag string) bool { return flag == "from" }).String(), "to confine what your agents start"
	}
	switch f := worst.WorstFinding(); {
	case q != nil && q.Verb == "scan" && r.Fleet == nil && concern == needsALook &&
		!slices.ContainsFunc(r.Servers, needsMoreThanConfining):
		return harden()
	case f != nil && (concern == alarming || concern == needsALook):
		return NewRequest("explain", []string{f.Rule}, nil).String(), "to see what the finding means"
	case q == nil || concern == needsALook:
		return "", ""
	case concern == notFinished:
		return q.String(), "once you have mended the cause"
	case q.Verb != "scan":
		return "", ""
	case concern == notFullySeen && worst.hasCode() && slices.ContainsFunc(q.Flags, func(f Flag) bool { return shallow(f.Name) }):
		return q.as("scan", func(flag string) bool { return !shallow(flag) }).String(), "to watch it at work"
	case r.Fleet != nil:
		return "", ""
	case named && !slices.ContainsFunc(r.Servers, func(s Server) bool { return s.Drift == nil }):
		return q.as("verify", every).String(), "to fail when it differs from its pin"
	case named:
		return q.as("pin", every).String(), "to record what you approve"
	case slices.ContainsFunc(r.Servers, func(s Server) bool { return s.unconfined() }):
		return harden()
	}
	return "belljar status", "to see what is confined and pinned"
}

// needsMoreThanConfining reports a target that needs a look for more than its set-up, which harden cannot answer.
func needsMoreThanConfining(s Server) bool {
	return s.concern() == needsALook && (!s.unconfined() || s.Drift != nil && s.Drift.Notable ||
		slices.ContainsFunc(s.Findings, func(f Finding) bool {
			return f.Suppressed == nil && f.Severity.AtLeast(evidence.Medium) && !finding.AboutConfig(f.Rule)
		}))
}

// hasCode reports whether a deeper scan would have something to run.
func (s *Server) hasCode() bool {
	return s.Artifact != nil || s.Coverage.Source || s.Coverage.Wall != ""
}

func (s *Server) unconfined() bool {
	return s.IsServer() && slices.ContainsFunc(s.Entries, func(e evidence.Entry) bool {
		return e.Transport == "stdio" && e.ConfinedBy == "" && !e.Disabled
	})
}

// urgency is lowest for what a reader should see first. Unlike Rank it keeps no scans
// apart: a partial F comes with the other Fs, and what was not graded comes before every A.
func (s *Server) urgency() int {
	const bestB = 89
	points := bestB
	if s.Status == evidence.Skipped {
		points = 101
	} else if s.Score != nil {
		points = *s.Score
	}
	if !s.Graded() {
		return 2*points + 1
	}
	return 2 * points
}
