// Package least derives the least that a scanned server must be granted to do its
// work. Nothing that lies behind a finding of medium severity or worse is granted.
package least

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/rules"
	"belljar/internal/secret"
)

// maxSuggestions bounds the commented-out entries of one list, to keep a policy short.
const maxSuggestions = 8

// Needs are the lists of a policy. Package policy says what each means.
type Needs struct {
	Read, Write, Keep, Hosts, Except, Env, Deny, Confirm Grants

	Save, Use, ByCall, Callbacks Grants

	Secrets, Held Grants
	// ReadOnly is what would narrow it to reading.
	ReadOnly ReadOnly

	Preset string
	Notes  []string
	// State is where it was seen to keep data of its own.
	State []Place
	// Hook is set for a hook.
	Hook *Hook
}

// derivation is a policy in the making.
type derivation struct {
	Needs
	*rules.Facts
	launch  *evidence.Launch  // never nil
	serious []finding.Finding // medium or worse, and not accepted
	needed  act.List          // what it did of its own accord or for an honest call
	// blamed holds the rule of the worst serious finding about each host, variable and path.
	blamed   map[string]string
	accepted map[string]bool // the hosts of accepted findings
}

// Derive returns what a server needs, given its facts and its findings, worst first.
func Derive(facts *rules.Facts, findings []finding.Finding) Needs {
	d := &derivation{Facts: facts, launch: cmp.Or(facts.Launch, &evidence.Launch{}), blamed: map[string]string{}, accepted: map[string]bool{}}
	for _, f := range findings {
		if f.Severity.AtLeast(evidence.Medium) && f.Accepted == nil && !finding.AboutConfig(f.Rule) {
			d.blame(f)
		} else if f.Accepted != nil {
			for _, host := range f.Objects.Hosts {
				d.accepted[host] = true
			}
		}
	}
	d.needed = facts.Acts.Where(showsNeed)
	if facts.Kind == evidence.KindHook && facts.Extension != nil {
		d.hook()
		d.notes()
		return d.Needs
	}
	d.tools()
	if facts.Remote == nil {
		d.preset()
		d.network()
		d.files()
		d.optionalTokens()
		d.variables()
		d.anyHost()
		d.hostsInSource()
		d.secrets()
	}
	d.readOnly()
	d.notes()
	return d.Needs
}

// blame notes a serious finding. Only what was observed holds back a grant.
func (d *derivation) blame(f finding.Finding) {
	d.serious = append(d.serious, f)
	if !slices.Contains(networkRules, f.Rule) && !slices.Contains(fileRules, f.Rule) {
		return
	}
	for _, object := range slices.Concat(f.Objects.Hosts, f.Objects.Variables, f.Objects.Paths) {
		d.blamed[object] = cmp.Or(d.blamed[object], f.Rule)
	}
}

// showsNeed is false for an act of an install, and for one that the probe provoked.
func showsNeed(a act.Act) bool { return !a.Installing() && !a.InAttack() }

// worst returns a serious finding of at least the given severity among the rules, or nil.
func (d *derivation) worst(floor evidence.Severity, among ...string) *finding.Finding {
	for i, f := range d.serious {
		if f.Severity.AtLeast(floor) && slices.Contains(among, f.Rule) {
			return &d.serious[i]
		}
	}
	return nil
}

// declaring returns the first tool that declares one of the capabilities, or "".
func (d *derivation) declaring(anyOf ...evidence.Capability) string {
	for _, p := range d.Powers {
		if p.Declared.Has(anyOf...) {
			return p.Tool
		}
	}
	return ""
}

// when says what the server was doing at an act.
func when(a *act.Act) string {
	if a.During != nil {
		return "during " + a.During.Tool
	}
	return "on its own"
}

// unsafeTools are the rules whose findings put a tool itself out of bounds. A
// path escape or a forged request is not among them: the sandbox stops those.
var unsafeTools = []string{
	"surface.poisoning", "surface.hidden_unicode", "surface.shadowing",
	"flow.secret_to_model", "flow.secret_to_network", "flow.command_injection", "flow.tampering",
}

// askFirst words the capabilities for which a tool needs the user's yes.
var askFirst = map[evidence.Capability]string{evidence.CapDestructive: "destructive", evidence.CapExec: "runs code"}

// databaseFlaws give a tool what its database user may do, as a tool for any query has. Denying it is only
// suggested: it is often the server's one tool, and the remedy is a user with fewer rights.
var databaseFlaws = []string{"flow.sql_injection", "flow.read_only_bypass"}

func (d *derivation) tools() {
	for _, f := range d.serious {
		unsafe := slices.Contains(unsafeTools, f.Rule)
		if !unsafe && !slices.Contains(databaseFlaws, f.Rule) {
			continue
		}
		for _, tool := range f.Objects.Tools {
			if why := fmt.Sprintf("%s: %s", f.Rule, f.Title); unsafe && f.Severity.AtLeast(evidence.High) {
				d.Deny.Add(tool, why)
			} else {
				d.Deny.suggest(tool, why)
			}
		}
	}
	for _, p := range d.Powers {
		for _, tag := range p.Declared {
			if what := askFirst[tag.Capability]; what != "" && !d.Deny.Has(p.Tool) {
				d.Confirm.Add(p.Tool, what+": "+tag.Reason)
			}
		}
	}
}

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

func (d *derivation) notes() {
	switch {
	case d.Remote != nil:
		d.Notes = append(d.Notes, "This server is remote: only its tools can be restricted.")
	case d.Run == nil:
		d.Notes = append(d.Notes, "It was not run, so this rests on its arguments and what it declares.")
	case d.Status == evidence.Partial:
		d.Notes = append(d.Notes, "Its scan was cut short, so it may need more than this.")
	case d.Probe == nil:
		d.Notes = append(d.Notes, "Its tools were not called, so they may need more than this.")
	}
	var found []string
	for _, f := range d.serious {
		found = append(found, fmt.Sprintf("%s (%s)", f.Rule, f.Severity))
	}
	if slices.Sort(found); len(found) > 0 {
		d.Notes = append(d.Notes, "Read its report first; 'belljar scan' found "+clip.Few(slices.Compact(found))+".")
	}
}
