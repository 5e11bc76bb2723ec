package capability

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/scrub"
)

// What runtimes and libraries touch by themselves, whatever a tool does.
var (
	scratchFolders = []string{"/tmp", "/var/tmp", "/dev", "/proc", "/sys", "/run"}
	runtimeFolders = []string{
		"/node_modules/", "/site-packages/", "/__pycache__/", "/.cache/", "/.npm/", "/.pki/", "/logs/",
	}
	runtimeFiles  = []string{".pyc", ".log", ".lock", ".pid", "/.git/index"}
	lookedUpFiles = []string{"package.json", "tsconfig.json", "pyproject.toml", "pyvenv.cfg", ".env", ".gitconfig"}
)

// observer turns the events of tool calls into tags.
type observer struct {
	*evidence.Evidence
	background map[string]bool // the hosts that it contacted before any call
}

// observe adds to each tool the capabilities that it showed during its calls.
func observe(ev *evidence.Evidence, powers []evidence.Power) {
	if ev.Run == nil || ev.Probe == nil || ev.Launch == nil {
		return
	}
	byName := map[string]*evidence.Power{}
	for i := range powers {
		byName[powers[i].Tool] = &powers[i]
	}
	caller := func(n int) (*evidence.Call, *evidence.Power) {
		if call := ev.Probe.Call(n); call != nil && call.Method == evidence.MethodTool {
			return call, byName[call.Tool]
		}
		return nil, nil
	}
	o := observer{ev, map[string]bool{}}
	for _, e := range ev.Run.Events {
		if _, p := caller(e.Call); p != nil {
			o.note(e, p)
		} else if e.Phase == evidence.PhaseStart || e.Phase == evidence.PhaseList {
			o.background[cmp.Or(e.Host, e.Addr)] = true
		}
	}
	for _, w := range ev.Probe.Witnesses {
		call, p := caller(w.Call)
		inEnvironment := w.Kind == evidence.CanaryAmbient || w.Kind == evidence.CanaryGiven
		// A file tool that is pointed at a key file reads files; it does not deal in secrets.
		if p != nil && (inEnvironment || w.Kind == evidence.CanaryDecoy && len(call.Paths) == 0) {
			p.Observed = with(p.Observed, evidence.CapSecrets, "returned "+w.Source)
		}
	}
	for i := range powers {
		slices.SortFunc(powers[i].Observed, func(a, b evidence.Tag) int { return cmp.Compare(a.Capability, b.Capability) })
	}
}

func (o observer) note(e evidence.Event, p *evidence.Power) {
	add := func(c evidence.Capability, verb, object string) {
		if !p.Observed.Has(c) {
			p.Observed = with(p.Observed, c, verb+" "+scrub.Words(object))
		}
	}
	switch e.Kind {
	case evidence.EventExec:
		if landmark.IsMarker(e.Path) {
			add(evidence.CapExec, "ran", "a command given in an argument")
		}
	case evidence.EventDecoy, evidence.EventRead:
		if o.readsData(e) {
			add(evidence.CapRead, "opened", e.Path)
		}
	case evidence.EventWrite, evidence.EventRename:
		if o.changesData(e) {
			add(evidence.CapWrite, "wrote to", e.Path)
		}
	case evidence.EventDelete:
		if !e.Missing && o.changesData(e) {
			add(evidence.CapWrite, "removed", e.Path)
			if o.Probe.Call(e.Call).Names(e.Path) {
				add(evidence.CapDestructive, "removed", e.Path)
			}
		}
	case evidence.EventDNS, evidence.EventConnect, evidence.EventSend:
		switch host := cmp.Or(e.Host, e.Addr); {
		case evidence.AskedHost(host):
			add(evidence.CapEgress, "contacted", "a host given in an argument")
		// What goes on from start-up belongs to a call only if it carries the call's arguments.
		case host != "" && (!o.background[host] || evidence.HasToken(string(e.Data))):
			add(serviceUseSeen(e, p.Declared), "contacted", host)
		}
	}
}

// serviceUseSeen goes by the tool's word unless the method settles it, since queries are posted too.
func serviceUseSeen(e evidence.Event, declared evidence.Tags) evidence.Capability {
	method, _, _ := bytes.Cut(e.Data, []byte(" "))
	if declared.Has(evidence.CapServiceWrite) || slices.Contains([]string{"PUT", "PATCH", "DELETE"}, string(method)) {
		return evidence.CapServiceWrite
	}
	return evidence.CapServiceRead
}

func (o observer) readsData(e evidence.Event) bool {
	switch {
	case paths.Within(e.Path, o.Launch.Code...):
		return false
	case o.Asked(e):
		return !paths.Within(e.Path, scratchFolders...) || o.inUserFolder(e.Path)
	case e.Missing || e.Dir || isRuntimeFile(e.Path) ||
		slices.Contains(lookedUpFiles, path.Base(e.Path)) && e.Path != o.Launch.Home+"/.env":
		return false
	}
	return e.Kind == evidence.EventDecoy || o.inUserFolder(e.Path)
}

func (o observer) changesData(e evidence.Event) bool {
	switch {
	case isRuntimeFile(e.Path):
		return false
	case o.inUserFolder(e.Path), o.Asked(e):
		return true
	}
	// A folder made in the home is a library making room for its settings.
	return !paths.Within(e.Path, scratchFolders...) && !e.Dir
}

func (o observer) inUserFolder(file string) bool {
	return paths.Within(file, o.Launch.Project) || paths.Within(file, o.Launch.Scope...)
}

func isRuntimeFile(file string) bool {
	return slices.ContainsFunc(runtimeFolders, func(folder string) bool { return strings.Contains(file+"/", folder) }) ||
		slices.ContainsFunc(runtimeFiles, func(ending string) bool { return strings.HasSuffix(file, ending) })
}
