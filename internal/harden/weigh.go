package harden

import (
	"cmp"
	"slices"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/judge"
)

// Weigh takes the scans of Targets, in their order, and works out each policy
// and edit. It writes nothing.
func (p *Plan) Weigh(scans []*evidence.Evidence) {
	p.taken = map[string]bool{}
	// An entry whose policy is missing still names it.
	for _, s := range slices.Concat(p.inventory.Servers, hardenedServers()) {
		if path := s.WrappedBy(); path != "" && !fileio.Exists(path) {
			p.taken[path] = true
		}
	}
	for i, sub := range p.subjects {
		sub.scan = judge.Assess(scans[i])
	}
	defer p.weighHooks(scans[len(p.subjects):])
	for _, item := range p.with(Planned) {
		if item.subject == nil {
			continue
		} else if item.subject.narrows {
			p.weighNarrowing(item)
			continue
		}
		if item.Outcome, item.Reason = item.subject.fitness(); item.Outcome != Planned {
			continue
		}
		if err := checkScan(p.ceiling, item.target, item.subject.scan); err != nil {
			item.Outcome, item.Reason = Failed, forbidden(err)
		} else if err := cmp.Or(p.derive(item), p.preview(item)); err != nil {
			item.fail(err)
		} else if reason, _ := p.inventory.ListConflict(item.Server, item.wrapped); reason != "" && item.fault == nil {
			item.Outcome, item.Reason, item.wrapped = Left, reason+". Then run harden again", nil
		}
	}
}

// derive works out the policy of an entry's server, unless another entry has.
func (p *Plan) derive(item *Item) error {
	sub, env := item.subject, p.environment(item.Server)
	if sub.path == "" {
		sub.noPin = p.opts.NoPin
		sub.record = newRecord(sub, p.taken, p.settler(sub))
		p.findState(sub)
		sub.stateErr = sub.planState(func(name string) string { return env[name] })
		if sub.stored {
			sub.bindSecrets()
		} else {
			sub.holdTheRest()
		}
		p.narrowToReading(sub)
		p.withhold(sub)
	}
	if p.needsFolders(item.Server) {
		sub.policy.Folders = appdir.Current()
	}
	return sub.stateErr
}

const criticalReason = "it has a critical finding: remove it, and replace the secrets that it could reach. " +
	"'belljar scan' shows the proof"

// fitness says whether a scan is ground enough to confine its server on.
func (sub *subject) fitness() (Outcome, string) {
	ev := sub.scan
	switch {
	case sub.scan.Worst() == evidence.Critical:
		return Critical, criticalReason
	case ev.Surface.Origin == evidence.Live, sub.awaitsItsService():
		return Planned, ""
	case sub.target.Traits().Remote:
		return Left, cmp.Or(ev.Error, "its tools could not be listed")
	}
	return Failed, "its scan did not get as far as its tools: " + ev.Error
}
