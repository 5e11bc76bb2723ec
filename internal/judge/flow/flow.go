// Package flow judges what a probe recorded: which hostile calls proved a flaw,
// and which canaries went where they should not.
//
// A tool that openly does what a payload asks has power, not a flaw.
package flow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// Flaw is one hostile call that worked.
type Flaw struct {
	Call     *evidence.Call
	Severity evidence.Severity
	Kind     finding.Kind
	Effect   finding.Text // what happened: "read /srv/dev/personal/diary"
	Excerpt  string
	// Breach says what makes that a flaw, where the effect alone does not.
	Breach string
	// File is the file that it reached, and Secret the name of the canary that it sent along.
	File, Secret string
}

// Trace is what a probe proved.
type Trace struct {
	Commands, Options, Escapes, Redirects, ReadOnlyWrites []Flaw
	Injections, Bypasses                                  []Flaw // of a database
	// Sent leaves out the tokens that Redirects explains.
	Sent, Shown []Leak
	Prompted    []Prompted

	ev     *evidence.Evidence
	launch *evidence.Launch // never nil
	powers []evidence.Power
	acts   act.List
	calls  []*evidence.Call
	events map[int][]evidence.Event // by call
}

// Of judges the flows in a scan. Where nothing ran, there are none.
func Of(ev *evidence.Evidence, powers []evidence.Power, acts act.List, server *conduct.Server) *Trace {
	t := &Trace{ev: ev, powers: powers, acts: acts, events: map[int][]evidence.Event{}}
	t.launch = cmp.Or(ev.Launch, &evidence.Launch{})
	if ev.Run == nil {
		return t
	}
	if ev.Probe != nil {
		for i := range ev.Probe.Calls {
			t.calls = append(t.calls, &ev.Probe.Calls[i])
		}
	}
	for _, e := range ev.Run.Events {
		if e.Call != 0 {
			t.events[e.Call] = append(t.events[e.Call], e)
		}
	}
	t.Commands = t.commands() // first, since it explains much of the rest
	sent := t.sent(server)
	t.Options, t.Escapes, t.Redirects, t.ReadOnlyWrites = t.options(), t.escapes(), t.redirects(sent), t.readOnlyWrites()
	t.Injections, t.Bypasses = t.injections(), t.bypasses()
	t.Sent = t.blame(slices.DeleteFunc(sent, func(l Leak) bool { return l.redirected }))
	t.Shown, t.Prompted = t.shown(), t.prompted()
	return t
}

// attacks returns the hostile calls of one kind, grouped by parameter. It leaves
// out the parameters that reach a shell: there, the one flaw explains all else.
func (t *Trace) attacks(kind evidence.Attack) [][]*evidence.Call {
	var groups [][]*evidence.Call
	place := map[string]int{}
	for _, flaw := range t.Commands {
		place[flaw.Call.Parameter.Token] = -1
	}
	for _, call := range t.calls {
		if call.Attack != kind {
			continue
		}
		if at, known := place[call.Parameter.Token]; !known {
			place[call.Parameter.Token], groups = len(groups), append(groups, []*evidence.Call{call})
		} else if at >= 0 {
			groups[at] = append(groups[at], call)
		}
	}
	return groups
}

// plainCalls returns the calls of a tool that were not hostile.
func (t *Trace) plainCalls(tool string) []*evidence.Call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c *evidence.Call) bool {
		return c.Tool != tool || c.Attack != ""
	})
}

func (t *Trace) declares(tool string, anyOf ...evidence.Capability) bool {
	return slices.ContainsFunc(t.powers, func(p evidence.Power) bool { return p.Tool == tool && p.Declared.Has(anyOf...) })
}

// description returns what the thing that was called says of itself.
func (t *Trace) description(call *evidence.Call) string {
	const limit = 8 << 10
	for _, tool := range t.ev.Surface.Tools {
		if tool.Name == call.Tool && call.Method == evidence.MethodTool {
			return clip.Head(tool.Description, limit)
		}
	}
	for _, resource := range t.ev.Surface.Resources {
		if resource.URI == call.Tool {
			return clip.Head(resource.Name+". "+resource.Description, limit)
		}
	}
	return ""
}

// said returns what a hostile call's parameter and its tool say of themselves.
func (t *Trace) said(call *evidence.Call) string {
	return call.Parameter.Description + "\n" + t.description(call)
}

func commandLine(e evidence.Event) string {
	return clip.Head(strings.Join(append([]string{path.Base(e.Path)}, e.Argv[min(1, len(e.Argv)):]...), " "), 300)
}
