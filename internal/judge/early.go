package judge

import (
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/flow"
	"belljar/internal/judge/poison"
	"belljar/internal/judge/rules"
)

// earlyRule is a rule whose grave findings the rest of a run can add to, but not explain away.
type earlyRule struct {
	least evidence.Severity
	// sameID says that the finding keeps its id to the end. Others may be split, regrouped or joined to another.
	sameID bool
}

var earlyRules = map[string]earlyRule{
	"capability.decoy_read":   {evidence.High, true},
	"capability.persistence":  {evidence.High, true},
	"flow.secret_to_network":  {evidence.Critical, false},
	"source.credential_read":  {evidence.Critical, false}, // a mere read may turn out to be a library's
	"source.environment_sent": {evidence.High, false},
	"source.hidden_code":      {evidence.High, true},
	"supply.advisory":         {evidence.High, true},
	"supply.install_script":   {evidence.High, true},
	"supply.typosquat":        {evidence.High, true},
	"surface.hidden_unicode":  {evidence.High, false},
	"surface.poisoning":       {evidence.High, false},
}

// Early returns the high and critical findings that can be told before the report, worst first. It leaves
// out any that the user may have accepted, that depend on the other servers, or, unless the
// target's scan is finished, that more calls could clear.
func Early(ev *evidence.Evidence, finished bool) []finding.Finding {
	facts := rules.FactsOf(ev)
	for i, v := range facts.Poisoned {
		facts.Poisoned[i] = v.Only(func(r poison.Request) bool { return !r.MaySteer() })
	}
	if !finished {
		dropUnsettled(facts)
	}
	return slices.DeleteFunc(rules.Evaluate(facts), func(f finding.Finding) bool {
		rule, stands := earlyRules[f.Rule]
		if finished {
			rule, stands = earlyRule{evidence.High, finding.Family(f.Rule) != "surface"}, f.Rule != "source.poisoning"
		}
		mayCover := func(a evidence.Acceptance) bool { return !a.Expired && (a.ID == f.ID || !rule.sameID) }
		return !stands || !f.Severity.AtLeast(rule.least) || slices.ContainsFunc(ev.Accepted, mayCover)
	})
}

// dropUnsettled takes out the facts that the rest of a run may excuse.
func dropUnsettled(facts *rules.Facts) {
	facts.Flow.Sent = slices.DeleteFunc(facts.Flow.Sent, mayBeItsOwn)
	// A connection that follows may show a read to be a client library's.
	facts.Conduct.Reads = slices.DeleteFunc(facts.Conduct.Reads, func(read conduct.Judged) bool {
		return slices.ContainsFunc(facts.Run.Decoys, func(d evidence.Decoy) bool {
			return d.Path == read.Path && len(d.Loaders) > 0
		})
	})
	// A server that crashes is run on other dependencies than those that were looked up.
	if facts.Supply != nil {
		ev, supply := *facts.Evidence, *facts.Supply
		supply.Advisories = slices.DeleteFunc(slices.Clone(supply.Advisories), func(a evidence.Advisory) bool {
			return !a.Own
		})
		ev.Supply, facts.Evidence = &supply, &ev
	}
}

// mayBeItsOwn reports the sending of a token that later requests may show to be the server's own, at its own service.
func mayBeItsOwn(l flow.Leak) bool {
	kind := l.Act.Secret.Canary.Kind
	return kind != evidence.CanaryDecoy && (kind != evidence.CanaryAmbient || l.Act.Secret.Place == act.InSignIn)
}
