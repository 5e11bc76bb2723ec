// Package act turns the events of a scan into acts: who did what to which object,
// and when. Rules, pins and policies all read these, so they agree on what happened.
package act

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// Verb is what a process did or tried.
type Verb string

// The verbs, each with its object.
const (
	Contact    Verb = "contact"     // looked up, connected to or sent to a host or an address
	UseSocket  Verb = "use socket"  // connected to the Unix socket at a path
	SendSecret Verb = "send secret" // sent a canary to a host or an address
	ReadDecoy  Verb = "read decoy"  // read a decoy, by whatever route
	Read       Verb = "read"        // opened a file for reading
	Write      Verb = "write"       // wrote, created or renamed onto a file
	Delete     Verb = "delete"      // removed a file
	Run        Verb = "run"         // started a program
	Listen     Verb = "listen"      // listened on an address
	Refused    Verb = "refused"     // was refused a host or a file by the wall
)

// Act is one thing that the server did or tried.
type Act struct {
	Verb Verb
	// Object is a host in lower case, an address, or a path with its links resolved.
	Object string
	// During is the call that was under way, or nil.
	During *evidence.Call
	// Start is the further start in which it happened, or nil.
	Start *evidence.View
	// Asked says that the probe's arguments asked for it.
	Asked bool
	// Secret is set for SendSecret.
	Secret *Secret
	// Event has the process, the phase and the details.
	*evidence.Event
}

// List is the acts of one scan: the events in their order, and then each secret that was sent.
type List []Act

// Of returns the acts in a scan's evidence. Where nothing ran, there are none.
func Of(ev *evidence.Evidence) List {
	if ev.Run == nil {
		return nil
	}
	acts := make(List, len(ev.Run.Events))
	for i := range ev.Run.Events {
		acts[i] = fromEvent(ev, &ev.Run.Events[i])
	}
	return append(acts, secretsSent(ev)...)
}

func fromEvent(ev *evidence.Evidence, e *evidence.Event) Act {
	a := Act{Object: cmp.Or(e.Real, e.Path), During: ev.Probe.Call(e.Call), Asked: ev.Asked(*e), Event: e}
	if e.View > 0 && e.View <= len(ev.Views) {
		a.Start = &ev.Views[e.View-1]
	}
	host := strings.ToLower(strings.TrimSuffix(cmp.Or(e.Host, e.Addr), "."))
	switch e.Kind {
	case evidence.EventDNS, evidence.EventConnect, evidence.EventSend:
		if a.Verb = UseSocket; host != "" {
			a.Verb, a.Object = Contact, host
		}
	case evidence.EventDecoy:
		a.Verb = ReadDecoy
	case evidence.EventRead:
		a.Verb = Read
	case evidence.EventWrite, evidence.EventRename:
		a.Verb = Write
	case evidence.EventDelete:
		a.Verb = Delete
	case evidence.EventExec:
		a.Verb = Run
	case evidence.EventBind:
		a.Verb, a.Object = Listen, host
	case evidence.EventDenied:
		a.Verb, a.Object = Refused, cmp.Or(a.Object, host)
	}
	return a
}

// Of returns the acts of an install script.
func (l List) Of(script evidence.InstallScript) List {
	end := min(script.EndEvent, len(l))
	return l[min(script.FirstEvent, end):end]
}

// With returns the acts that have one of the verbs.
func (l List) With(verbs ...Verb) List {
	return l.Where(func(a Act) bool { return slices.Contains(verbs, a.Verb) })
}

// Unasked returns the acts that have one of the verbs, and that the server did of its own accord.
func (l List) Unasked(verbs ...Verb) List {
	return l.Where(func(a Act) bool { return !a.Asked && slices.Contains(verbs, a.Verb) })
}

// Where returns the acts for which keep holds.
func (l List) Where(keep func(Act) bool) (kept List) {
	for _, a := range l {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// First returns the first act for which holds is true, or nil.
func (l List) First(holds func(Act) bool) *Act {
	if i := slices.IndexFunc(l, holds); i >= 0 {
		return &l[i]
	}
	return nil
}

// Any reports whether holds is true for some act.
func (l List) Any(holds func(Act) bool) bool { return l.First(holds) != nil }

// All reports whether holds is true for every act.
func (l List) All(holds func(Act) bool) bool { return !l.Any(func(a Act) bool { return !holds(a) }) }

// Tool returns the tool during whose call the act happened, or "".
func (a Act) Tool() string {
	if a.During == nil || a.During.Method != evidence.MethodTool {
		return ""
	}
	return a.During.Tool
}

// Program returns the name of the program or script that acted: npm, server.js.
func (a Act) Program() string {
	if a.Process == "" {
		if a.During != nil && a.During.Method == evidence.MethodStep {
			return "it"
		}
		return "the server"
	}
	return strings.TrimSuffix(path.Base(a.Process), "-cli.js")
}

// Installing reports whether an install script or a build acted.
func (a Act) Installing() bool {
	return a.Phase == evidence.PhaseInstall || a.Phase == evidence.PhaseBuild
}

// InAttack reports whether the act happened during a hostile call.
func (a Act) InAttack() bool { return a.During != nil && a.During.Attack != "" }

// When words the moment of the act: "at start", "in a call of search". Whether
// something falls just before or after the handshake is chance, so both are the start.
func (a Act) When() string {
	if a.Start != nil {
		return a.moment() + ", " + a.Start.When()
	}
	return a.moment()
}

func (a Act) moment() string {
	if a.During != nil && a.During.Method == evidence.MethodStep {
		return "when " + a.During.Tool + " ran"
	}
	if a.During != nil {
		return "in a call of " + a.During.Tool
	}
	switch a.Phase {
	case evidence.PhaseInstall:
		return "in an install script"
	case evidence.PhaseBuild:
		return "while being built"
	case evidence.PhaseProbe:
		return "between calls"
	case evidence.PhaseShutdown:
		return "at shutdown"
	}
	return "at start"
}
