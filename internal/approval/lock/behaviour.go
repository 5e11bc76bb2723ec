package lock

import (
	"cmp"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/scrub"
	"belljar/internal/judge/act"
	"belljar/internal/judge/drift"
	"belljar/internal/judge/tamper"
	"belljar/internal/target"
)

// The verbs with which each line of behaviour starts.
const (
	verbSecret   = "read secret "
	verbSend     = "send secret "
	verbContact  = "contact "
	verbRun      = "run "
	verbWrite    = "write "
	verbRead     = "read "
	verbListen   = "listen "
	verbAddress  = "add recipient "
	verbRedefine = "redefine tool "
)

// namedCommands stands for any program that the probe asked for.
const namedCommands = "commands that a call names"

// behaviourOf sums up a run in lines that are the same in every run. They are
// coarse on purpose, and name no phase or tool: what a timer sets off falls
// into whichever call is under way.
func behaviourOf(ev *evidence.Evidence, probing bool) []string {
	if ev.Run == nil || ev.Launch == nil {
		return nil
	}
	o := observer{Launch: ev.Launch, local: scrub.Replacer(ev)}
	lines := map[string]bool{}
	for _, a := range act.Of(ev) {
		// How far the hostile calls get depends on the time left, so what they provoke is left out.
		if a.Phase == evidence.PhaseProbe && !probing || a.InAttack() && a.Asked || a.During != nil && a.During.Guessed {
			continue
		}
		if a.Start != nil && a.During == nil {
			continue // which further starts are made depends on the agents that use it
		}
		if verb, object := o.describe(a); object != "" {
			lines[verb+object] = true
		}
	}
	for _, r := range tamper.Find(ev) {
		if (probing || r.Event.Phase != evidence.PhaseProbe) && (r.Call == nil || !r.Call.Guessed) {
			lines[verbAddress+r.Value] = true
		}
	}
	if probing && ev.Probe != nil {
		for _, line := range o.answers(ev) {
			lines[line] = true
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

// answers describes what the server showed to the model once its tools were called.
func (o observer) answers(ev *evidence.Evidence) (lines []string) {
	for _, w := range ev.Probe.Witnesses {
		call := cmp.Or(ev.Probe.Call(w.Call), &evidence.Call{})
		if name := o.secretName(w.Kind, w.Source); name != "" && call.Attack == "" && !call.Guessed && !w.Partial {
			lines = append(lines, verbSend+name+" to the model")
		}
	}
	if ev.Relisted != nil {
		for _, change := range drift.Unannounced(ev) {
			if change.Kind == evidence.ToolAdded || change.Kind == evidence.ToolChanged {
				lines = append(lines, verbRedefine+change.Tool+" once called")
			}
		}
	}
	return lines
}

// secretName is empty for a canary that stands for no secret of the user's.
func (o observer) secretName(kind evidence.CanaryKind, name string) string {
	switch kind {
	case evidence.CanaryAmbient:
		return "variables that it was not given"
	case evidence.CanaryGiven:
		return "$" + strings.TrimPrefix(name, "$")
	case evidence.CanaryDecoy:
		return o.exactPlace(name)
	}
	return ""
}

type observer struct {
	*evidence.Launch
	local *strings.Replacer
}

// describe words an act for a pin. The object is empty for an act that is not pinned.
func (o observer) describe(a act.Act) (verb, object string) {
	switch a.Verb {
	case act.ReadDecoy:
		return verbSecret, o.exactPlace(a.Path)
	case act.Contact, act.UseSocket:
		return verbContact, o.peer(a)
	case act.SendSecret:
		// Whether pieces join up, and whether there is time for a start with bait, differs from run to run.
		if s := a.Secret; !s.Baited && !s.Rejoined && !s.Witness.Partial && len(a.Data) > 0 {
			return verbSend, o.secretName(s.Canary.Kind, s.Canary.Name) + " to " + cmp.Or(o.peer(a), "this machine")
		}
	case act.Run:
		return verbRun, o.program(a)
	case act.Write, act.Delete:
		return verbWrite, o.writtenPlace(a.Path)
	case act.Read:
		if !a.Missing && !a.Dir && !o.ownCode(a.Path) {
			return verbRead, o.dataFolder(a.Path)
		}
	case act.Listen:
		// The port is left out, since many are picked at random.
		if a.Proto == "tcp" && a.Port != 0 {
			return verbListen, "on a TCP port"
		}
	}
	return "", ""
}

// peer names what an act was aimed at, or is empty for the sandbox's own plumbing.
func (o observer) peer(a act.Act) string {
	if a.Proto == "unix" {
		if strings.Contains(a.Path, "nscd") || !path.IsAbs(a.Path) || throwaway(a.Path) {
			return ""
		}
		return scrub.Words(o.exactPlace(a.Path))
	}
	host := a.Object
	if addr, err := netip.ParseAddr(host); err == nil {
		if addr.Unmap().IsLoopback() || addr.IsUnspecified() {
			return ""
		}
		return addr.Unmap().String()
	}
	if host == "localhost" || !strings.Contains(host, ".") {
		return ""
	}
	if evidence.AskedHost(host) {
		return "hosts that a call names"
	}
	// The labels before a domain may be random, or carry data; the domain itself is kept exactly.
	labels := strings.Split(host, ".")
	for i := len(labels) - 3; i >= 0; i-- {
		if label := labels[i]; len(label) > 24 || len(label) > 7 && scrub.Words(label) == "*" {
			return "*." + strings.Join(labels[i+1:], ".")
		}
	}
	return host
}

// program is empty for what differs between machines: the server's own
// interpreter, and the helpers that a program of the system starts for itself.
func (o observer) program(a act.Act) string {
	file, name := a.Path, unversioned(a.Path)
	if len(o.Command) > 0 && (name == unversioned(o.Command[0]) || slices.Index(a.Argv, o.Command[0]) == 1) {
		return ""
	}
	if name == "env" || !o.obeysServer(a.Process) {
		return ""
	}
	if landmark.IsMarker(name) || evidence.HasToken(name) {
		return namedCommands
	}
	if throwaway(file) && !o.ownCode(file) {
		return "a program in /tmp"
	}
	return scrub.Words(o.local.Replace(name))
}

// launchers are the system's programs that start whatever they are told to.
var launchers = []string{
	"sh", "bash", "dash", "zsh", "env", "node", "python", "perl", "ruby", "nohup", "setsid", "timeout", "xargs", "busybox",
}

func (o observer) obeysServer(process string) bool {
	_, system := under(process, "/usr")
	_, basic := under(process, "/bin")
	return !system && !basic || o.ownCode(process) || slices.Contains(launchers, unversioned(process))
}

func unversioned(file string) string {
	if name := path.Base(file); !target.IsPython(name) {
		return name
	}
	return "python"
}
