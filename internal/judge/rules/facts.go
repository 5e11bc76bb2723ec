package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/flow"
	"belljar/internal/judge/poison"
	"belljar/internal/judge/skill"
	"belljar/internal/judge/tamper"
)

// Facts is what a rule reads: the evidence, and what was worked out from it.
type Facts struct {
	// Evidence has, after the first listing's tools, those that only other listings showed. AsListed has not.
	*evidence.Evidence
	AsListed *evidence.Evidence
	Powers   []evidence.Power // one for each tool of the surface, in its order
	Acts     act.List
	Conduct  *conduct.Server
	Flow     *flow.Trace
	// Tampered has each fixed recipient that it put into a request.
	Tampered []tamper.Recipient
	// Poisoned has a verdict on each text that gives the model orders.
	Poisoned []poison.Verdict
	// Signs are those of a skill, a plugin or a hook. Examples is the evidence of what it
	// only shows, which the rest lacks.
	Signs    []skill.Sign
	Examples *evidence.Evidence
}

// FactsOf works out the facts of a scan, each of them once.
func FactsOf(ev *evidence.Evidence) *Facts {
	meant, shown := skill.Split(ev)
	f := factsOf(meant)
	f.Examples = shown
	return f
}

func factsOf(listed *evidence.Evidence) *Facts {
	ev := listed.WithEveryTool()
	f := &Facts{Evidence: ev, AsListed: listed, Powers: capability.Powers(ev), Acts: act.Of(ev)}
	f.Conduct = conduct.Of(ev, f.Powers, f.Acts)
	f.Flow = flow.Of(ev, f.Powers, f.Acts, f.Conduct)
	f.Tampered = tamper.Find(ev)
	f.Poisoned, f.Signs = judgeText(f), skill.Signs(ev, f.Acts, f.Conduct)
	return f
}

// Power returns the capabilities of the named tool.
func (f *Facts) Power(tool string) evidence.Power {
	for _, p := range f.Powers {
		if p.Tool == tool {
			return p
		}
	}
	return evidence.Power{Tool: tool}
}
