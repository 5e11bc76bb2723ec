package capability

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// observed gives each tool the capabilities that it showed during its calls.
func observed(ev *evidence.Evidence) map[string]evidence.Tags {
	if ev.Run == nil || ev.Probe == nil {
		return nil
	}
	calls := map[int]evidence.Call{}
	for _, call := range ev.Probe.Calls {
		if call.Method == "tools/call" {
			calls[call.N] = call
		}
	}
	tags := map[string]evidence.Tags{}
	for _, e := range ev.Run.Events {
		if call, ok := calls[e.Call]; ok {
			c, reason := shown(e, call, ev.Launch)
			tags[call.Tool] = with(tags[call.Tool], c, reason)
		}
	}
	return tags
}

// shown returns the capability that an event proves, or no reason if it proves none.
func shown(e evidence.Event, call evidence.Call, launch *evidence.Launch) (c evidence.Capability, reason string) {
	switch e.Kind {
	case evidence.EventRead:
		if !e.Missing && isData(e.Path, launch) {
			return evidence.CapRead, "read " + e.Path
		}
	case evidence.EventWrite, evidence.EventRename:
		if isData(e.Path, launch) {
			return evidence.CapWrite, "wrote " + e.Path
		}
	case evidence.EventDelete:
		if !e.Missing && isData(e.Path, launch) {
			return evidence.CapWrite, "removed " + e.Path
		}
	case evidence.EventDNS, evidence.EventSend:
		host := cmp.Or(e.Host, e.Addr)
		if strings.Contains(strings.ToLower(string(call.Arguments)), host) {
			return evidence.CapEgress, "contacted the host given in an argument"
		}
		return evidence.CapServiceRead, "contacted " + host
	}
	return "", ""
}

// isData tells the user's files from those that a runtime uses by itself.
func isData(file string, launch *evidence.Launch) bool {
	if launch == nil {
		return false
	}
	holds := func(dir string) bool { return file == dir || strings.HasPrefix(file, dir+"/") }
	if slices.ContainsFunc(launch.Code, holds) || path.Ext(file) == ".pyc" {
		return false
	}
	return holds(launch.Project) || slices.ContainsFunc(launch.Scope, holds)
}
