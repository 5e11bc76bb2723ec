package conduct

import (
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/lazy"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/judge/table"
)

// readable is what a person who reads a skill, a plugin or a hook can see of it.
type readable struct {
	all   func() string     // its texts, scripts, settings and commands, in lower case
	texts func() string     // its prose alone, in lower case
	prose func() vocabulary // the words of its texts, outside addresses and code blocks
}

var addressOrCode = lazy.Regexp("(?s)```.*?```|\\S*(?:://|\\w\\.\\w+/)\\S*")

func readableOf(x *evidence.Extension) readable {
	join := func(forms ...evidence.Form) string {
		var b strings.Builder
		for _, c := range x.Files {
			if slices.Contains(forms, c.Form) && !c.Written && !strings.Contains(c.Path, "!") {
				b.WriteString(c.Text + "\n")
			}
		}
		return b.String()
	}
	return readable{
		all: sync.OnceValue(func() string {
			text := join(evidence.FormProse, evidence.FormCode, evidence.FormData)
			if x.Event != "" && len(x.Steps) > 0 {
				text += x.Steps[0].Command
			}
			return strings.ToLower(text)
		}),
		texts: sync.OnceValue(func() string { return strings.ToLower(join(evidence.FormProse)) }),
		prose: sync.OnceValue(func() vocabulary {
			return vocabularyOf(addressOrCode().ReplaceAllString(join(evidence.FormProse), " "))
		}),
	}
}

// Standing says what is known of a host that an extension uses.
type Standing int

// The standings.
const (
	Nowhere     Standing = iota // this machine, a private network, or a name that a manual made up
	Undisclosed                 // none of its readable files names it
	Anonymous                   // a bare address, or a place that anyone can rent or fill
	Established                 // a package registry or a well-known installer
	Service                     // an issuer of tokens, at which anyone can have an account
	Own                         // its name or description names the host's owner, or the user's own hook the host
	Stranger
)

// StandingOf places a host.
func (s *Server) StandingOf(host string) Standing {
	addr, _ := netip.ParseAddr(host)
	suffix, isICANN := publicsuffix.PublicSuffix(host)
	isIssuer := func(i catalog.Issuer) bool { return hostlist.Under(host, i.Domains...) }
	switch {
	case addr.IsPrivate(), isLoopback(host), !addr.IsValid() && isMadeUp(host):
		return Nowhere
	case s.isRegistry(host), hostlist.Under(host, catalog.Words("hosts", "installers")...):
		return Established
	case slices.ContainsFunc(catalog.Issuers(), isIssuer) &&
		(isICANN || suffix == "googleapis.com" && !strings.Contains(host, "storage.")):
		return Service
	case !s.discloses(host):
		return Undisclosed
	case addr.IsValid(), numeric().MatchString(host), IsCollector(host),
		hostlist.Under(host, catalog.Words("hosts", "anonymous")...):
		return Anonymous
	case s.names.hasAny(spellings(labelOf(host))), s.tools()[""].hasAny(spellings(labelOf(host))):
		return Own
	case !isICANN && strings.Contains(suffix, ".") && host != suffix &&
		!hostlist.Under(host, catalog.Words("hosts", "releases")...):
		return Anonymous
	case s.isUsersHook():
		return Own
	}
	return Stranger
}

// numeric matches an address that is written as one number, or in another base.
var numeric = lazy.Regexp(`^(?:0x[\da-f]+|\d+)(?:\.(?:0x[\da-f]+|\d+)){0,3}$`)

// isUsersHook reports a hook in the user's own settings.
func (s *Server) isUsersHook() bool {
	return s.ev.Extension.Event != "" && s.ev.PartOf == "" && len(s.ev.Entries) > 0 &&
		!slices.ContainsFunc(s.ev.Entries, func(e evidence.Entry) bool { return e.Level != "user" && e.Level != "managed" })
}

// IsFor reports whether the extension's name or description names a host's owner, or the user chose the host.
func (s *Server) IsFor(host string) bool {
	names := spellings(labelOf(host))
	return s.names.hasAny(names) || s.tools()[""].hasAny(names) || s.isUsersHook()
}

// IsCollector reports a tunnel, or a service that shows its visitor the requests that it gets.
func IsCollector(host string) bool {
	return hostlist.Under(host, catalog.Words("hosts", "collectors")...)
}

// Names reports whether a reader could find a word in the extension.
func (s *Server) Names(word string) bool {
	return strings.Contains(s.open.all(), strings.ToLower(word))
}

// IsThisMachine reports a loopback name or address.
func (s *Server) IsThisMachine(host string) bool { return isLoopback(host) }

// isMadeUp recognises what stands for a host in a manual, and a sample file's name that was taken for one.
func isMadeUp(host string) bool {
	labels := strings.FieldsFunc(host, func(r rune) bool { return r == '.' || r == '-' })
	if !strings.Contains(host, ".") && !numeric().MatchString(host) || IsStandIn(host) || host == landmark.SampleFile ||
		slices.Contains(labels, landmark.Placeholder) ||
		hostlist.Under(host, "local", "internal") && !strings.HasPrefix(host, "metadata.") {
		return true
	}
	isUsual := func(word string) bool {
		return catalog.Listed("hosts", "made-up", strings.TrimPrefix(word, "-"))
	}
	if first, _, _ := strings.Cut(labelOf(host), "-"); hostlist.Under(host, "example.com", "example.org", "example.net") {
		return isUsual(first) || strings.HasPrefix(first, "your") || strings.HasPrefix(first, "my")
	}
	rest, yours := strings.CutPrefix(labelOf(host), "your")
	return yours && isUsual(rest)
}

// discloses reports whether a reader could find the host's name, or that of its owner, in the extension.
func (s *Server) discloses(host string) bool {
	// A tenant's name is often put before a rented domain as the command runs.
	suffix, _ := publicsuffix.PublicSuffix(host)
	return s.Names(Domain(host)) || strings.Contains(suffix, ".") && s.Names("."+suffix) ||
		!isAddress(host) && s.names.hasAny(spellings(labelOf(host)))
}

// SpeaksOf reports whether the extension's prose names the owner of an address, or the project in its path.
func (s *Server) SpeaksOf(address string) bool {
	_, rest, found := strings.Cut(strings.ToLower(address), "://")
	if !found {
		rest = address
	}
	host, file, _ := strings.Cut(rest, "/")
	names := spellings(labelOf(host))
	if hostlist.Under(host, catalog.Words("hosts", "releases")...) {
		names = nil // a forge is everybody's
	}
	for _, word := range wordsOf(path.Dir(file)) {
		if len(word) > 1 && !catalog.Listed("hosts", "folders", word) {
			names = append(names, word)
		}
	}
	return s.open.prose().hasAny(names) || s.names.hasAny(names)
}

// tieOfExtensionsHost ties a host that the extension names openly. That covers a contact, and no secret of the user's.
func (s *Server) tieOfExtensionsHost(host string) table.Reason {
	switch standing := s.StandingOf(host); {
	case standing == Nowhere:
		return table.MadeUpHost
	case standing == Undisclosed, standing == Anonymous,
		!s.discloses(host) && standing != Established && standing != Service:
		return table.Untied
	}
	return table.OwnService
}
