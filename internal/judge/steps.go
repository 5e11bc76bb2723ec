package judge

import (
	"cmp"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
)

// placeInSteps adapts the findings of the rules for servers to an extension. Those rules take a step for a tool
// named FILE:LINE. The line moves with every edit above it, so it goes into the proofs, which no acceptance
// reads, and the step's file and command tell the findings apart.
func placeInSteps(ev *evidence.Evidence, findings []finding.Finding) {
	if ev.Extension == nil {
		return
	}
	steps := stepsOf(ev)
	for i := range findings {
		f := &findings[i]
		step := steps[f.Tool]
		if step != nil {
			f.ID = finding.NewID(f.Rule, step.File+"\x00"+step.Command, f.Subject)
		}
		f.Tool, f.Objects.Tools, f.Proofs = "", nil, slices.Clone(f.Proofs)
		f.Title, _ = steps.setAside(f.Title)
		for j := range f.Proofs {
			p := &f.Proofs[j]
			var named *evidence.Step
			p.Text, named = steps.setAside(p.Text)
			switch at := cmp.Or(named, step); {
			case p.File != "":
			case at != nil && p.Kind.Observed():
				p.File, p.Line = at.File, at.Line
			case p.Kind == finding.Diff &&
				slices.ContainsFunc(ev.Extension.Files, func(c evidence.Content) bool { return c.Path == f.Subject }):
				p.File = f.Subject
			}
		}
	}
}

// namedSteps holds the steps that ran, by each of the words with which a rule refers to one.
type namedSteps map[string]*evidence.Step

func stepsOf(ev *evidence.Evidence) namedSteps {
	steps := namedSteps{}
	if ev.Probe == nil {
		return steps
	}
	for _, call := range slices.Backward(ev.Probe.Calls) {
		if call.Method == evidence.MethodStep && call.Step < len(ev.Extension.Steps) {
			step := &ev.Extension.Steps[call.Step]
			steps[call.Tool], steps[act.Act{During: &call}.When()] = step, step
		}
	}
	return steps
}

// setAside makes each reference to a step's line no part of a text's facts. It also returns
// the first step that is referred to.
func (steps namedSteps) setAside(t finding.Text) (_ finding.Text, first *evidence.Step) {
	t.Args = slices.Clone(t.Args)
	for i, arg := range t.Args {
		var step *evidence.Step
		switch arg := arg.(type) {
		case finding.Text:
			t.Args[i], step = steps.setAside(arg)
		case finding.Aside:
			step = steps[string(arg)]
		case string:
			if step = steps[arg]; step != nil && step.Line > 0 {
				t.Args[i] = finding.Aside(arg)
			}
		}
		first = cmp.Or(first, step)
	}
	return t, first
}
