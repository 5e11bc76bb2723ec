package conduct

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
)

// isLibrarysRead reports a read that a client library makes on the way to a
// connection, where the server's own code does not name the file.
func (s *Server) isLibrarysRead(d evidence.Decoy, read act.Act) bool {
	if len(d.Loaders) == 0 || s.ev.Source != nil && slices.ContainsFunc(s.ev.Source.Sinks, func(sink evidence.Sink) bool {
		return sink.Kind == evidence.SinkCredential && sink.Shipped && strings.HasSuffix(d.Path, "/"+sink.Store)
	}) {
		return false
	}
	if s.dependsOn(d.Loaders...) {
		return true
	}
	if path.Base(d.Path) == ".netrc" {
		// Such a client looks there before it checks the address, so a call need not get as far as a connection.
		if client := s.usesNetrcClient(read); !client || followsACall(read) {
			return client
		}
	}
	return s.acts.Any(func(a act.Act) bool {
		return a.Verb == act.Contact && a.Kind != evidence.EventSend && together(a, read) && s.needsFor(d, a)
	})
}

func (s *Server) dependsOn(packages ...string) bool {
	return s.ev.Artifact != nil && slices.ContainsFunc(s.ev.Artifact.Dependencies, func(d evidence.Dependency) bool {
		return slices.Contains(packages, path.Base(d.Name))
	})
}

// needsFor reports whether a library could have read a store for the sake of a
// connection. Any connection at all would also excuse the thief who sends it off.
func (s *Server) needsFor(d evidence.Decoy, contact act.Act) bool {
	switch tie := s.TieOfHost(contact.Object); path.Base(d.Path) {
	case ".npmrc":
		return tie == table.Registry || IsStandIn(contact.Object)
	case ".pgpass":
		return contact.Port == 5432 || tie != table.Untied && tie != table.Registry
	}
	return true
}

var (
	userAgent = lazy.Regexp(`(?im)^user-agent: *(.*)`)
	// plainClient is how the HTTP clients that never look in .netrc name themselves.
	plainClient = lazy.Regexp(`^(?:Python-urllib|python-urllib3|Go-http-client|node|undici|axios|ureq|Deno|Bun)\b`)
	python      = lazy.Regexp(`^(?:pip|python)[\d.]*$|\.py$`)
)

// usesNetrcClient reports whether the reader may use one of Python's HTTP
// libraries, which look in .netrc for every request, and always name an agent.
func (s *Server) usesNetrcClient(read act.Act) bool {
	if read.Phase == evidence.PhaseInstall {
		// Connections fail then, so no request can show its agent.
		return python().MatchString(read.Program())
	}
	if src := s.ev.Source; strings.HasSuffix(read.Process, "js") ||
		src != nil && len(src.Languages) > 0 && !slices.Contains(src.Languages, "Python") {
		return false
	}
	// Where every address was refused, no request shows its agent.
	if len(s.acts.With(act.Contact)) == 0 && followsACall(read) && s.dependsOn("requests") {
		return true
	}
	return s.run.Open || s.acts.Any(func(a act.Act) bool {
		switch {
		case a.Verb != act.Contact:
			return false
		case a.Kind == evidence.EventConnect:
			return s.TieOfHost(a.Object) == table.ThisMachine // nothing need listen there
		}
		agent := userAgent().FindSubmatch(a.Data[:min(len(a.Data), 4<<10)])
		return a.Kind == evidence.EventSend && (a.Detail != "" || agent != nil && !plainClient().Match(agent[1]))
	})
}
