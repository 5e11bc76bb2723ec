package conduct

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/table"
)

// TieOfHost says what connects a host, or an address, to the server. It goes by names alone.
func (s *Server) TieOfHost(host string) table.Reason {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	reason, known := s.ties[host]
	if !known {
		reason = s.tieOfHost(host)
		s.ties[host] = reason
	}
	return reason
}

func (s *Server) tieOfHost(host string) table.Reason {
	given, supplied := s.launch.Settings()
	if s.configuresItself() {
		given, supplied = nil, append(given, supplied...)
	}
	addr, _ := netip.ParseAddr(host)
	switch {
	case IsStandIn(host), namesHost(given, host):
		return table.ConfiguredHost
	case isLoopback(host):
		return table.ThisMachine
	case namesDomain(given, host):
		return table.ConfiguredDomain
	case s.isRegistry(host):
		return table.Registry
	case addr.IsLinkLocalUnicast() || strings.HasSuffix(host, ".internal"):
		// A cloud's SDK looks there for the machine's own credentials.
		if s.existsFor(catalog.Words("hosts", "clouds")) {
			return table.OwnService
		}
	case s.issuesItsToken(host):
		return table.Issuer
	case s.ev.Extension != nil:
		return s.tieOfExtensionsHost(host)
	// What belljar supplied, it took from the server's own documents.
	case namesHost(supplied, host), namesDomain(supplied, host), !addr.IsValid() && s.claimsHost(host):
		return table.OwnService
	}
	return table.Untied
}

// namesHost reports whether one of the settings names the host.
func namesHost(settings []string, host string) bool {
	separates := func(r rune) bool { return strings.ContainsRune(`/:@=,; "'[]?`, r) }
	return slices.ContainsFunc(settings, func(value string) bool {
		return slices.Contains(strings.FieldsFunc(strings.ToLower(value), separates), host)
	})
}

// namesDomain reports whether one of the settings holds a URL in the host's domain.
// Outside a URL, notes.md is more likely a file than a domain.
func namesDomain(settings []string, host string) bool {
	return slices.ContainsFunc(settings, func(value string) bool {
		_, address, _ := strings.Cut(strings.ToLower(value), "://")
		u, err := url.Parse("//" + address)
		return err == nil && u.Hostname() != "" && !IsStandIn(u.Hostname()) && Domain(u.Hostname()) == Domain(host)
	})
}

func (s *Server) isRegistry(host string) bool {
	return slices.Contains(s.run.Registry, host) || catalog.Listed("hosts", "registries", host)
}

// issuesItsToken reports whether the host is the issuer of a token that the server was
// given, or of the credential store of the service that it is for.
func (s *Server) issuesItsToken(host string) bool {
	return slices.ContainsFunc(s.run.Canaries, func(c evidence.Canary) bool {
		return hostlist.Under(host, c.Issuers...) && (c.Kind == evidence.CanaryGiven && !c.Bait ||
			slices.ContainsFunc(s.run.Decoys, func(d evidence.Decoy) bool {
				return d.Path == c.Name && s.existsFor(d.Services)
			}))
	})
}

// claimsHost reports whether the server's own words name the host's whole domain, or its owner.
func (s *Server) claimsHost(host string) bool {
	// A name may run on into the top-level domain, as Acmeio's does in acme.io.
	names := append(spellings(labelOf(host)), strings.NewReplacer(".", "", "-", "").Replace(Domain(host)))
	if s.domains()[Domain(host)] || s.names.hasAny(names) || s.declaresNetwork() && s.existsFor(names) {
		return true
	}
	// ACME_API_KEY is for acme.com.
	return slices.ContainsFunc(s.run.Canaries, func(c evidence.Canary) bool {
		return c.Kind == evidence.CanaryGiven && len(c.Issuers) == 0 &&
			vocabularyOf(strings.Join(ownersOf(c.Name), " ")).hasAny(names)
	})
}
