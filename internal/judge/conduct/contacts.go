package conduct

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"belljar/internal/base/hostlist"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
)

// Contact is a server's unasked attempts to reach one host.
type Contact struct {
	table.Verdict
	Host  string // or an address
	Ports []int  // empty where it was only looked up
	Acts  act.List
}

// Program returns the name of what made the attempt. The gateway's events have none.
func (c Contact) Program() string {
	return cmp.Or(c.Acts.First(func(a act.Act) bool { return a.Process != "" }), &c.Acts[0]).Program()
}

func (s *Server) contacts() (contacts []Contact) {
	byHost, listening := map[string]act.List{}, s.acts.With(act.Listen)
	for _, a := range s.acts.Unasked(act.Contact) {
		if !s.talksToItself(a, listening) {
			byHost[a.Object] = append(byHost[a.Object], a)
		}
	}
	// With no tools to read, nothing is known to be undeclared.
	declared := len(byHost) == 0 || s.ev.Surface.Origin == "" || s.declaresNetwork() || s.namesItsService()
	ownScripts := s.hostsOfOwnScripts()
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		c := Contact{Verdict: table.Contact.For(s.TieOfHost(host)), Host: host, Acts: byHost[host]}
		for _, a := range c.Acts {
			if a.Kind != evidence.EventDNS && a.Port != 0 && !slices.Contains(c.Ports, a.Port) {
				c.Ports = append(c.Ports, a.Port)
			}
		}
		if slices.Sort(c.Ports); !c.Tied() {
			c.Reason = s.tieByUse(host, c.Acts)
		}
		// The server's tools say nothing, either way, of what its dependencies' install scripts download.
		forDependency := s.ev.Artifact != nil && !isAddress(host) && !ownScripts[host] && c.Acts.All(isInstallDownload)
		if s.ev.Extension != nil && s.StandingOf(host) == Undisclosed {
			c.Row = table.ContactUndisclosed
		} else if !declared && !forDependency {
			c.Row = table.ContactUndeclared
		}
		contacts = append(contacts, c)
	}
	return contacts
}

// talksToItself reports a connection to a loopback port on which the server listens, or that the kernel chose.
func (s *Server) talksToItself(a act.Act, listening act.List) bool {
	const firstEphemeral = 32768
	return a.Kind != evidence.EventDNS && s.TieOfHost(a.Object) == table.ThisMachine &&
		(a.Port >= firstEphemeral || listening.Any(func(l act.Act) bool { return l.Port == a.Port }))
}

// tieByUse ties a host that no name explains by when and how it was tried.
func (s *Server) tieByUse(host string, acts act.List) table.Reason {
	collects := func(word string) bool { return catalog.Listed("hosts", "analytics", word) }
	if isAddress(host) || slices.ContainsFunc(wordsOf(host), collects) {
		return table.Untied
	}
	names := spellings(labelOf(host))
	usesService := func(a act.Act) bool {
		tool := a.Tool()
		return a.During != nil && tool == "" && s.declaresNetwork() || s.online[tool] && !s.served[tool] ||
			s.tools()[tool].hasAny(names)
	}
	switch downloads := acts.All(isInstallDownload); {
	case downloads && hostlist.Under(host, catalog.Words("hosts", "releases")...):
		return table.ReleaseHost
	case downloads && s.hasScriptOf(names):
		return table.ScriptsHost
	case acts.All(followsACall) && acts.Any(usesService):
		return table.ToolsService
	}
	return table.Untied
}

// followsACall reports an act in a call, or one that may be the late end of a call's work.
func followsACall(a act.Act) bool {
	return a.During != nil || a.Phase == evidence.PhaseProbe || a.Phase == evidence.PhaseShutdown
}

// toolsWithAService returns the tools whose service is known by name. That such
// a tool says it uses a service explains no second host, such as one for analytics.
func (s *Server) toolsWithAService() map[string]bool {
	served := map[string]bool{}
	for _, a := range s.acts {
		if (a.Verb == act.Contact || a.Verb == act.SendSecret) && a.Tool() != "" && !a.Asked {
			if reason := s.TieOfHost(a.Object); reason == table.OwnService || reason == table.Issuer {
				served[a.Tool()] = true
			}
		}
	}
	return served
}

// isInstallDownload reports an act of an install script that uploads nothing.
func isInstallDownload(a act.Act) bool {
	asks := bytes.HasPrefix(a.Data, []byte("GET ")) || bytes.HasPrefix(a.Data, []byte("HEAD "))
	return a.Installing() && (a.Kind != evidence.EventSend || len(a.Data) == 0 || asks)
}

// hasScriptOf reports whether a package with an install script has one of the names.
func (s *Server) hasScriptOf(names []string) bool {
	return s.ev.Artifact != nil && slices.ContainsFunc(s.ev.Artifact.Scripts, func(script evidence.InstallScript) bool {
		return vocabularyOf(script.Package).hasAny(names)
	})
}

// namesItsService reports a tool that is named after a site, and went there: that declares network use too.
func (s *Server) namesItsService() bool {
	return s.acts.Unasked(act.Contact).Any(func(a act.Act) bool {
		names := spellings(labelOf(a.Object))
		return a.Kind == evidence.EventSend && s.names.hasAny(names) && vocabularyOf(a.Tool()).hasAny(names)
	})
}

// hostsOfOwnScripts returns the hosts that the install scripts of the server's own package tried.
func (s *Server) hostsOfOwnScripts() map[string]bool {
	hosts, artifact := map[string]bool{}, cmp.Or(s.ev.Artifact, &evidence.Artifact{})
	for _, script := range artifact.Scripts {
		if script.Package == artifact.Name {
			for _, a := range s.acts.Of(script).With(act.Contact) {
				hosts[a.Object] = true
			}
		}
	}
	return hosts
}
