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
	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/secret/binding"
	"belljar/internal/target"
)

// Held is a secret that a server gets as it is. It never asks for attention, and is never a server's first state.
const Held State = "held"

// undecided returns the secrets of an entry that its policy passes, and neither binds nor lists as held.
func undecided(t target.Target, pol policy.Policy) []string {
	if t.Traits().Remote {
		return nil
	}
	return slices.DeleteFunc(binding.Names(t.Env, t.Args), func(name string) bool {
		return pol.Decides(name) || binding.IsVariable(name) && !pol.Env.Has(name)
	})
}

// heldSecrets says which secrets a confined server has itself.
func heldSecrets(s *agents.Server, t target.Target, pol policy.Policy) (conditions []Condition) {
	if names := undecided(t, pol); len(names) > 0 && isOurs(s, pol) {
		detail := "it holds " + clip.Few(names) + ", which belljar may be able to keep from it"
		conditions = append(conditions, Condition{State: Held, Detail: detail, Command: hardenCommand(s)})
	}
	if names := pol.Held.Values(); len(names) > 0 {
		conditions = append(conditions, Condition{State: Held, Detail: "it holds " + clip.Few(names) + "; its policy says why"})
	}
	return conditions
}

// isOurs reports whether harden wrote an entry's policy.
func isOurs(s *agents.Server, pol policy.Policy) bool {
	return pol.Path != "" && s.WrappedBy() != "" && (s.IsShared() || strings.HasPrefix(s.WrappedBy(), policy.Dir()))
}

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
	if at := slices.IndexFunc(p.subjects, func(sub *subject) bool { return sub.narrows && sub.repairs == s.WrappedBy() }); at >= 0 {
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

// bindSecrets gives a stored policy the bindings of the scan, for the secrets on which it has no word yet.
func (sub *subject) bindSecrets() {
	needs, old := sub.scan.Needs, sub.policy.Clone()
	// The user may have allowed these for a use that no scan shows.
	added := slices.DeleteFunc(old.Hosts.Values(), func(host string) bool {
		return slices.ContainsFunc(needs.Hosts.Values(), func(seen string) bool { return hostlist.Covers(seen, host, nil) })
	})
	for _, g := range needs.Secrets {
		switch b, _ := binding.Parse(g.Value); {
		case old.Decides(b.Name):
		case len(added) > 0:
			sub.change("held", b.Name, "it may also need it at "+added[0]+", which you allowed")
		default:
			sub.change("secrets", g.Value, g.Why)
		}
	}
	for _, g := range needs.Held {
		if !old.Decides(g.Value) {
			sub.change("held", g.Value, g.Why)
		}
	}
	sub.holdTheRest()
}

// holdTheRest lists the secrets that the scan says nothing of, so that the policy has a word on each.
func (sub *subject) holdTheRest() {
	for _, name := range undecided(sub.target, sub.policy) {
		sub.change("held", name, "the scan did not see it sign in with it")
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

// secretRows describes what becomes of a policy's secrets: those that are kept from the server, and those that it holds.
func secretRows(pol policy.Policy) (kept, held string) {
	var bound, why []string
	for _, b := range binding.All(pol.Secrets.Values()) {
		if b.Host != "" && !pol.Held.Has(b.Name) {
			bound = append(bound, b.Name+" stays outside, and is put in "+b.Place.Words()+" at "+b.Host)
		}
	}
	for _, g := range pol.Held {
		why = append(why, strings.TrimSuffix(g.Value+": "+g.Why, ": "))
	}
	return strings.Join(bound, "; "), strings.Join(why, "; ")
}
