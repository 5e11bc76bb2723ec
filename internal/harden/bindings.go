package harden

import (
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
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
		conditions = append(conditions, Condition{State: Held, Detail: detail, Command: ConfineCommand(s)})
	}
	if names := pol.Held.Values(); len(names) > 0 {
		conditions = append(conditions, Condition{
			State: Held, Detail: "it holds " + clip.Few(names) + "; its policy says why",
		})
	}
	return conditions
}

// isOurs reports whether harden wrote an entry's policy.
func isOurs(s *agents.Server, pol policy.Policy) bool {
	return pol.Path != "" && s.WrappedBy() != "" && (s.IsShared() || strings.HasPrefix(s.WrappedBy(), policy.Dir()))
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

// secretRows describes what becomes of a policy's secrets: those that are kept from the
// server, and those that it holds.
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
