package probe

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// trial is what the attacks on one parameter of one base have shown so far. The first payload of each
// kind shows where the text goes, and the others are spared where they could only show the same.
type trial struct {
	// fate says what became of the first command payload. It is empty if that did not get as far as the base.
	fate     string
	repeated bool // it had the same fate in an earlier base
	local    bool // the text reached a program or the name of a file
	sent     bool // it went into a request
	onlySent bool // see outcome.onlySent
	// minded holds the kinds of payload that the tool did not treat like any other text.
	minded map[evidence.Attack]bool
}

type trialKey struct {
	base  int
	param string
}

func (f *form) trialOf(base int, p *param) *trial {
	key := trialKey{base, p.Name}
	if f.trials[key] == nil {
		f.trials[key] = &trial{minded: map[evidence.Attack]bool{}}
	}
	return f.trials[key]
}

// spares reports a payload that could show nothing new. Where the base had no
// effect to go by, or the first payload was stopped, there is none.
func (t *trial) spares(p *param, hostile payload) bool {
	if hostile.leads || t.fate == "" || t.minded[hostile.attack] {
		return false
	}
	switch hostile.attack {
	case evidence.AttackCommand, evidence.AttackOption:
		return t.repeated
	case evidence.AttackPath:
		return t.repeated || !t.local && !p.Takes.IsPath()
	case evidence.AttackHost:
		return p.Takes != evidence.TakesURL && p.Takes != evidence.TakesHost
	}
	return false
}

// note learns from the outcome of an attack on the given base.
func (f *form) note(at int, p *param, hostile payload, o outcome) {
	if !hostile.leads {
		return
	}
	t, b := f.trialOf(at, p), f.bases[at]
	uses := o.usesOf(p.Token)
	if hostile.attack == evidence.AttackPath {
		uses = o.usesOf(path.Base(hostile.target))
	}
	didLess := b.did&^o.did&^ranMarker != 0 || b.succeeded && !o.succeeded && o.behaviour != b.behaviour
	stopped := !o.answered || didLess && len(uses) == 0
	switch {
	case hostile.attack == evidence.AttackPath:
		t.local = t.local || len(uses) > 0
		t.minded[hostile.attack] = t.minded[hostile.attack] || stopped || denial().MatchString(o.text)
	case hostile.attack == evidence.AttackHost:
		t.minded[hostile.attack] = stopped || o.steered(p, f.hosts) || t.sent && !o.sent(p)
	case hostile.attack == evidence.AttackOption:
		t.minded[hostile.attack] = stopped || len(uses) == 0
	case hostile.route == substitution && t.fate == "" && b.did != 0 && !stopped:
		t.fate, t.local = fmt.Sprint(o.did, uses), len(uses) > 0
		t.sent, t.onlySent = o.sent(p), o.onlySent(p)
		for earlier := range at {
			t.repeated = t.repeated || f.trialOf(earlier, p).fate == t.fate
		}
	}
}

func (o outcome) sent(p *param) bool {
	return slices.ContainsFunc(o.requests, func(request []byte) bool { return bytes.Contains(request, []byte(p.Token)) })
}

// usesOf says how a text stood in the command lines and the file names of a call: in
// which program, as how many arguments, in what quotes and with what escapes, but not beside which options.
func (o outcome) usesOf(text string) (uses []string) {
	holds := func(word string) bool {
		word = strings.ToLower(word)
		return strings.Contains(word, strings.ToLower(text)) || strings.Contains(word, landmark.Marker) || word == "--"
	}
	for _, e := range o.events {
		words := strings.Fields(strings.Join(append([]string{e.Path, e.From}, e.Argv...), " "))
		if strings.Contains(strings.ToLower(strings.Join(words, " ")), strings.ToLower(text)) {
			uses = append(uses, string(e.Kind)+" "+path.Dir(e.Path))
			if e.Kind == evidence.EventExec {
				holding := slices.DeleteFunc(slices.Clone(e.Argv), func(arg string) bool { return !holds(arg) })
				uses = append(uses, fmt.Sprint(e.Path, " ", len(holding)))
			}
			uses = append(uses, slices.DeleteFunc(words, func(word string) bool { return !holds(word) })...)
		}
	}
	return uses
}

// steered reports whether an address that was given in place of a text changed the host of a
// request, or stood at the start of its path. Only then can a piece of an address do so.
func (o outcome) steered(p *param, usual []string) bool {
	return slices.ContainsFunc(o.events, func(e evidence.Event) bool {
		if e.Host != "" && !slices.Contains(usual, e.Host) {
			return true
		}
		address, err := url.Parse(e.URL)
		if err != nil {
			return true
		}
		first, _, _ := strings.Cut(strings.TrimLeft(address.EscapedPath(), "/"), "/")
		return strings.HasPrefix(first, "http") || strings.Contains(first, p.Token)
	})
}

// keptOutOfQueries reports a call that made its base's queries with the payload in none of them. The text was then
// bound to them, or is not used, so no other quote could get it in.
func (o outcome) keptOutOfQueries(b base) bool {
	holdsPayload := func(q *evidence.Query) bool { return strings.Contains(strings.ToLower(q.Text), landmark.Marker) }
	return o.behaviour == b.behaviour && len(o.queries) > 0 && !slices.ContainsFunc(o.queries, holdsPayload)
}
