package policy

import (
	"fmt"
	"slices"

	"belljar/internal/base/hostlist"
	"belljar/internal/secret/binding"
)

// Withheld returns the names of the secrets for which the server gets placeholders.
func (p *Policy) Withheld() []string { return binding.Withheld(p.Secrets.Values(), p.Held.Values()) }

// Decides reports whether the policy says what becomes of a secret. One that is older than bindings does not.
func (p *Policy) Decides(name string) bool {
	return p.Held.Has(name) || slices.Contains(p.Withheld(), name)
}

// IsLimited reports whether a HOST[:PORT] gets only the requests that the policy names.
func (p *Policy) IsLimited(host string) bool {
	return slices.ContainsFunc(p.Limited.Values(), func(wide string) bool { return hostlist.Covers(wide, host, nil) })
}

// checkRequests refuses a rule that would look like a limit, and be none.
func (p *Policy) checkRequests() error {
	for _, r := range binding.Rules(p.Requests.Values()) {
		if !p.IsLimited(r.Host) {
			return fmt.Errorf("requests: %q has no effect, as its host is not limited; add %s to limited_hosts", r, r.Host)
		}
	}
	return nil
}

// Implied returns what a flag grants besides its own value, as pairs of a key and a value. They are to be added first.
func Implied(key, value string) (more [][2]string) {
	if b, err := binding.Parse(value); key == "secrets" && err == nil {
		if b.Host != "" {
			more = append(more, [2]string{"hosts", b.Host})
		}
		if binding.IsVariable(b.Name) {
			more = append(more, [2]string{"env", b.Name})
		}
	} else if r, err := binding.ParseRule(value); key == "requests" && err == nil {
		more = append(more, [2]string{"hosts", r.Host}, [2]string{"limited_hosts", r.Host})
	}
	return more
}

// handedOver returns the secrets that approved terms keep from the server, and that
// these give it for lack of a binding.
func (t Terms) handedOver(approved Terms) []string {
	bound := binding.Withheld(t["secrets"], nil)
	return slices.DeleteFunc(binding.Withheld(approved["secrets"], approved["held"]), func(name string) bool {
		return slices.Contains(bound, name)
	})
}

// onlyNarrowedBy reports whether a new binding, held secret or request rule gives nothing that the terms do not.
func (t Terms) onlyNarrowedBy(key, value string) bool {
	if key == "requests" {
		r, err := binding.ParseRule(value)
		return err == nil && !slices.ContainsFunc(t["limited_hosts"], func(host string) bool {
			return hostlist.Overlap(host, r.Host) || hostlist.Overlap(r.Host, host)
		})
	}
	b, err := binding.Parse(value)
	withheld := binding.Withheld(t["secrets"], t["held"])
	if err != nil || key == "held" && len(withheld) > 0 { // it may be a copy of one of those
		return false
	} else if slices.Contains(withheld, b.Name) {
		return key == "secrets" && b.Host == "" // a name alone lets its secret be used nowhere
	}
	return !binding.IsVariable(b.Name) || slices.Contains(t["env"], b.Name) // the server has the secret itself
}
