package harden

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/secret/binding"
)

// planNarrowing plans a new scan of a sound, confined entry, if its policy is to be narrowed by what that shows.
func (p *Plan) planNarrowing(item *Item) {
	s := item.Server
	pol, err := policy.Load(policyOf(s, item.target))
	named := s.Config.Named || s.Config.Level == agents.User
	if err != nil || !isOurs(s, pol) || !named {
		if p.opts.ReadOnly {
			item.Outcome, item.Reason = Failed, "its policy is not harden's to change here; "+
				"name its config with --from, or edit deny and requests yourself"
		}
		return
	}
	switch names := undecided(item.target, pol); {
	case p.opts.ReadOnly:
		item.fault = &fault{what: "it is confined", plan: "its policy is to allow only reading"}
	case len(names) > 0:
		item.fault = &fault{what: "it holds " + clip.Few(names), plan: "its policy is to bind what can be kept from it"}
	default:
		return
	}
	item.fault.narrows, item.Outcome = true, Planned
	// Entries that share a policy share its scan.
	if at := slices.IndexFunc(p.subjects, func(sub *subject) bool {
		return sub.narrows && sub.repairs == s.WrappedBy()
	}); at >= 0 {
		item.subject = p.subjects[at]
		return
	}
	item.subject = &subject{target: p.asPinned(s), repairs: s.WrappedBy(), narrows: true, record: record{root: pol.Root()}}
	p.subjects = append(p.subjects, item.subject)
}

// weighNarrowing takes the scan of a confined server. Whatever goes wrong, the server stays as it was.
func (p *Plan) weighNarrowing(item *Item) {
	sub := item.subject
	pol, err := policy.Load(sub.repairs)
	switch {
	case err != nil:
		p.leaveConfined(item, err.Error())
	case sub.scan.Worst() == evidence.Critical:
		item.Outcome, item.Reason = sub.fitness()
	case sub.scan.Surface.Origin != evidence.Live && (sub.scan.Run == nil || p.opts.ReadOnly):
		p.leaveConfined(item, "its scan did not get as far as its tools: "+sub.scan.Error)
	case sub.path == "":
		sub.path, sub.policy, sub.stored, sub.pinned = sub.repairs, pol, true, true
		sub.before, _ = fileio.Read(sub.path, 1<<20)
		sub.bindSecrets()
		p.narrowToReading(sub)
		fallthrough
	default:
		item.wrapped = item.Server
	}
}

// leaveConfined gives up on narrowing a policy. That is a failure only if the user asked for it.
func (p *Plan) leaveConfined(item *Item, why string) {
	if item.Outcome, item.Reason = Already, "its policy stays as it was, as "+why; p.opts.ReadOnly {
		item.Outcome = Failed
	}
}

// narrowToReading applies --read-only to a policy.
func (p *Plan) narrowToReading(sub *subject) {
	if !p.opts.ReadOnly {
		return
	}
	narrow := sub.scan.Needs.ReadOnly
	sub.change("deny_new", policy.Writing, "read-only")
	for _, g := range narrow.Deny {
		sub.change("deny", g.Value, g.Why)
	}
	var open []string
	for _, host := range sub.policy.Hosts.Values() {
		if narrow.Limits(host) && sub.policy.Preset != policy.Browser {
			sub.change("limited_hosts", host, "read-only")
		} else {
			open = append(open, host)
		}
	}
	for _, value := range sub.policy.Requests.Values() {
		if r, _ := binding.ParseRule(value); r.Method != "GET" && !narrow.Requests.Has(value) {
			sub.drop("requests", value)
		}
	}
	for _, g := range narrow.Requests {
		if r, _ := binding.ParseRule(g.Value); sub.policy.IsLimited(r.Host) {
			sub.change("requests", g.Value, g.Why)
		}
	}
	if len(sub.policy.Limited) > 0 && len(sub.policy.Requests) == 0 {
		p.notes = append(p.notes, "The scan saw no reading tool of "+sub.policy.Name+" make a request, so each is "+
			"refused at first. Call the tools that you need, and run the commands that 'belljar log' then gives.")
	}
	if sub.caveat = narrow.Caveat(); len(open) > 0 {
		sub.caveat = strings.TrimSuffix("what it sends to "+clip.Few(open)+" is not limited; "+sub.caveat, "; ")
	}
}

// takeBack restores the policy of a confined server that has failed its trial under a narrower one.
func (p *Plan) takeBack(item *Item, failure error) {
	sub := item.subject
	err := amend(sub.path, func(f *policy.File) error {
		if bytes.Equal(f.Text, sub.before) {
			return nil
		}
		return sub.revert(f)
	})
	p.leaveConfined(item, "in a trial under the narrower one "+cmp.Or(err, failure).Error())
}

// revert undoes in a file what narrowing has changed.
func (sub *subject) revert(f *policy.File) (err error) {
	old, err := policy.Parse(sub.before)
	for _, key := range []string{"requests", "limited_hosts", "deny", "deny_new", "secrets", "held"} {
		for _, value := range sub.policy.Values(key) {
			if err == nil && !old.Has(key, value) {
				err = f.Remove(key, value)
			}
		}
	}
	for _, value := range old.Requests.Values() {
		err = cmp.Or(err, f.Add("requests", value, ""))
	}
	return err
}
