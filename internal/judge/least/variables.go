package least

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/secret"
)

func (d *derivation) variables() {
	for _, name := range slices.Sorted(maps.Keys(d.launch.Env)) {
		switch rule := d.blamedVariable(name); {
		case CheckVariable(name) != nil:
		case rule != "":
			d.Env.suggest(name, "not granted: see "+rule)
		case !slices.Contains(d.launch.AddedEnv, name):
			d.Env.Add(name, "it is configured with it")
		case d.mayBeOwnToken(name):
			d.Env.Add(name, "it would not start without it")
		default:
			d.Env.suggest(name, "it asks for it, but this is another service's credential")
		}
	}
	if d.Source == nil {
		return
	}
	for _, name := range d.Source.Variables {
		if secret.IsName(name) && CheckVariable(name) == nil && len(d.Env) < len(d.launch.Env)+maxSuggestions {
			d.Env.suggest(name, "only seen in its source")
		}
	}
}

// blamedVariable returns the rule of a serious finding about a variable, or about a secret
// inside its value: the password in a URL goes by a name of its own.
func (d *derivation) blamedVariable(name string) string {
	rule := d.blamed[name]
	if d.Run != nil {
		for _, c := range d.Run.Canaries {
			if strings.Contains(d.launch.Env[name], c.Value) {
				rule = cmp.Or(rule, d.blamed[c.Name])
			}
		}
	}
	return rule
}

// mayBeOwnToken reports whether a variable could be the server's own. Any server can
// ask for a well-known credential, so that needs more: its issuer's name or host.
func (d *derivation) mayBeOwnToken(name string) bool {
	issuers := secret.Issuers(name, "")
	return len(issuers) == 0 || slices.ContainsFunc(issuers, func(domain string) bool {
		service, _, _ := strings.Cut(domain, ".")
		return d.Conduct.NamedAfter([]string{service}) || slices.ContainsFunc(d.Hosts.Values(), func(pattern string) bool {
			host, _, _ := strings.Cut(pattern, ":")
			return hostlist.Under(host, domain)
		})
	})
}
