// Package least derives the least that a scanned server must be granted to do its
// work. Nothing that lies behind a finding of medium severity or worse is granted.
package least

import (
	"cmp"
	"fmt"
	"slices"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/rules"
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
	d := &derivation{
		Facts: facts, launch: cmp.Or(facts.Launch, &evidence.Launch{}), blamed: map[string]string{},
		accepted: map[string]bool{},
	}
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

// misbehaves reports a high or critical finding about a file or a host. Such a server gets nothing on its own word.
func (d *derivation) misbehaves() bool {
	return d.worst(evidence.High, slices.Concat(fileRules, networkRules)...) != nil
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
