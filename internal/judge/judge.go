// Package judge turns the evidence of a scan into an Assessment. It does no I/O,
// and reads no clock, so saved evidence is judged just as fresh evidence is.
package judge

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"belljar/internal/evidence"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/least"
	"belljar/internal/judge/rules"
	"belljar/internal/judge/score"
	"belljar/internal/judge/skill"
)

// Assessment is all that is concluded of one server. Reports, policies and approvals only read it.
type Assessment struct {
	*evidence.Evidence

	// Findings come worst first, and accepted ones last.
	Findings []finding.Finding
	// Score is nil for a server that failed or was skipped.
	Score *score.Score
	// GradeNote says why the grade means less than it might.
	GradeNote string
	// NotRun is set where the server was meant to run, and never started. Its score then
	// rests on its source and install scripts alone, and is not shown as a grade.
	NotRun bool

	Tools        []Tool // in the surface's order
	Level        evidence.Level
	LevelReasons []finding.Text
	// Needs is the least that it must be granted.
	Needs least.Needs
}

// Assess judges one server.
func Assess(ev *evidence.Evidence) *Assessment {
	facts := rules.FactsOf(ev)
	a := &Assessment{Evidence: ev, Findings: rules.Evaluate(facts)}
	a.Tools = toolsOf(ev, facts.Powers[:len(ev.Surface.Tools)])
	placeInSteps(ev, a.Findings)
	applyAcceptances(ev, a.Findings)
	slices.SortStableFunc(a.Findings, func(x, y finding.Finding) int { return urgency(y) - urgency(x) })
	if a.Level, a.LevelReasons = capability.Level(facts.Powers); ev.Extension != nil {
		a.Level, a.LevelReasons = capability.Level(skill.Powers(ev.Extension))
	}
	a.Needs = least.Derive(facts, a.Findings)
	if ev.Status == evidence.Scanned || ev.Status == evidence.Partial {
		ran := ev.Stage == evidence.StageList || ev.Stage == evidence.StageProbe || ev.Extension != nil
		a.NotRun = ev.Status == evidence.Partial && !ran
		a.Score, a.GradeNote = new(score.Of(a.Findings, ev.Status == evidence.Partial)), a.gradeNote()
	}
	return a
}

// AssessAll judges each server.
func AssessAll(all []*evidence.Evidence) []*Assessment {
	assessed := make([]*Assessment, len(all))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, ev := range all {
		group.Go(func() error {
			assessed[i] = Assess(ev)
			return nil
		})
	}
	_ = group.Wait() // Assess returns no error
	capByParts(assessed)
	return assessed
}

// capByParts keeps a plugin or a skill from scoring better than the worst of the parts that it brings.
func capByParts(all []*Assessment) {
	wholes := map[string][]*Assessment{}
	for _, a := range all {
		if a.Extension != nil && a.Score != nil {
			wholes[a.Name] = append(wholes[a.Name], a)
		}
	}
	// Backwards, since parts follow their whole, and a skill may be both.
	for _, part := range slices.Backward(all) {
		for _, whole := range wholes[part.PartOf] {
			if part.Score != nil && whole != part {
				whole.Score.LimitToPart(part.Name, part.Score.Value)
			}
		}
	}
}

// urgency puts accepted findings after all others.
func urgency(f finding.Finding) int {
	if f.Accepted != nil {
		return 0
	}
	return f.Severity.Rank()
}

// Worst returns the severity of the worst finding that the user has not accepted, if there is one.
func (a *Assessment) Worst() evidence.Severity {
	if len(a.Findings) == 0 || a.Findings[0].Accepted != nil {
		return ""
	}
	return a.Findings[0].Severity
}

func (a *Assessment) gradeNote() string {
	switch {
	case a.NotRun:
		return "not run: the server never started"
	case a.Extension != nil && len(a.Extension.Steps) == 0:
		return "" // it is text alone, and all of that was read
	case a.Run == nil || !a.Run.Watched:
		return "behaviour not observed"
	case a.Status == evidence.Partial:
		return "behaviour observed only in part"
	case a.Extension == nil && !slices.ContainsFunc(a.Tools, func(t Tool) bool { return t.Exercised }):
		return "no tool was exercised"
	case a.Probe.Cut:
		return "probing was cut short by --timeout"
	}
	return ""
}
