package policy

import (
	"reflect"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/judge/least"
)

// WithLive returns the policy with another's hosts, ports and tools, which change with no restart.
func (p Policy) WithLive(now Policy) Policy {
	p.Hosts, p.Except, p.ByCall, p.Callbacks = now.Hosts, now.Except, now.ByCall, now.Callbacks
	p.Deny, p.DenyNew, p.Confirm, p.Confirmed = now.Deny, now.DenyNew, now.Confirm, now.Confirmed
	p.Unguarded, p.LogArguments = now.Unguarded, now.LogArguments
	p.Requests = now.Requests
	return p
}

// atStart returns the policy without what can change while its server runs.
func (p Policy) atStart() Policy {
	p = p.WithLive(Policy{})
	p.Configs, p.Settled, p.Notes, p.Target, p.Lock, p.Grade = nil, nil, nil, "", "", ""
	for _, l := range p.lists() {
		values := slices.Compact(slices.Sorted(slices.Values(l.grants.Values())))
		*l.grants = nil
		for _, value := range values {
			*l.grants = append(*l.grants, Grant{Value: value})
		}
	}
	return p
}

// NeedsRestart reports whether a server that was started under old must start again to be under p.
func (p Policy) NeedsRestart(old Policy) bool { return !reflect.DeepEqual(p.atStart(), old.atStart()) }

// Withdraws reports whether such a server holds something that p does not grant.
func (p Policy) Withdraws(old Policy) bool {
	newLimit := slices.ContainsFunc(p.Limited.Values(), func(host string) bool { return !old.IsLimited(host) })
	old = old.atStart()
	old.Limited = nil // to take one away only widens
	return newLimit || slices.ContainsFunc(old.lists(), func(l list) bool {
		return slices.ContainsFunc(l.grants.Values(), func(value string) bool { return !p.Has(l.key, value) })
	})
}

// Has reports whether a value is in force in the list with the given key.
func (p *Policy) Has(key, value string) bool { return p.list(key).Has(value) }

// Values returns what is in force in the list with the given key.
func (p *Policy) Values(key string) []string { return p.list(key).Values() }

// Clone returns a policy whose lists can be amended apart from this one's.
func (p Policy) Clone() Policy {
	for _, l := range p.lists() {
		*l.grants = slices.Clone(*l.grants)
	}
	return p
}

// HoldsFiles reports whether the server gets any of the user's files. Those that it saves itself are not.
func (p *Policy) HoldsFiles() bool { return least.HoldsFiles(p.Read, p.Write, p.Use) }

// GoesAnywhere reports whether the server, or a model that steers it, can choose any public host.
func (p *Policy) GoesAnywhere() bool {
	return len(p.ByCall.Values()) > 0 || slices.ContainsFunc(p.Hosts.Values(), func(pattern string) bool {
		host, _, _ := strings.Cut(pattern, ":")
		return host == hostlist.Any
	})
}

// Asks returns the tools that ask first. One that is denied never gets so far.
func (p Policy) Asks() Grants {
	return slices.DeleteFunc(slices.Clone(p.Confirm), func(g least.Grant) bool { return p.Deny.Has(g.Value) })
}
