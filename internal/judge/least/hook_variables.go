package least

import (
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/catalog"
	"belljar/internal/secret"
)

var variableUse = lazy.Regexp(
	`(?:\$\{?|\benv(?:iron)?(?:\.get\(|\[|\.)\s*["']?|\bgetenv\(\s*["']|\bENV\[["'])([A-Z][A-Z0-9_]+)\b`)

func (d *derivation) hookVariables(code hookCode) {
	for _, section := range []string{"project-variables", "data-variables", "variables"} {
		for _, name := range catalog.Words("hooks", section) {
			d.Env.Add(name, "")
		}
	}
	named, own := map[string]bool{}, assigned(code.text)
	for _, match := range variableUse().FindAllStringSubmatch(code.text, -1) {
		// A script may read a variable before it sets it. Only a secret is kept back on the guess that it does not.
		name := match[1]
		hasDefault := strings.Contains(code.text, "${"+name+":-") || strings.Contains(code.text, "${"+name+"-")
		named[name] = named[name] || !secret.IsName(name) || !own[name] || hasDefault || match[0][0] != '$'
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		why := ""
		switch {
		case !named[name], catalog.Listed("hooks", "set-inside", name):
			continue
		case !secret.IsName(name):
		case catalog.IsAgentsVariable(name) && !strings.Contains(name, "_PLUGIN_OPTION_"):
			why = "it is the agent's own credential"
		case d.blamedVariable(name) != "":
			why = "see " + d.blamedVariable(name)
		case !d.mayBeOwnToken(name) || len(secret.Issuers(name, "")) > 0 && len(d.Hosts.Values()) == 0:
			why = "it is another service's credential"
		}
		if why == "" {
			d.Env.Add(name, "its code names it")
		} else {
			d.Env.suggest(name, "not granted: "+why)
			d.Hook.Withheld = append(d.Hook.Withheld, name)
		}
	}
}

var assignment = lazy.Regexp(`(?m)(?:^|[;&(])\s*(?:(?:local|export|readonly)\s+)?([A-Z][A-Z0-9_]+)=`)

// assigned returns the variables that a script sets itself.
func assigned(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return names
}
