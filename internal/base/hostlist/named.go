package hostlist

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// localEndings end names that are never on the public internet.
var localEndings = []string{".localhost", ".local", ".localdomain", ".internal", ".lan", ".arpa"}

// OfURL returns the patterns that a client needs to fetch a URL, if that names a public host: the web's
// ports, between which sites redirect, and the URL's own. A missing scheme is taken to be https.
func OfURL(text string) []string {
	scheme, rest, found := strings.Cut(text, "://")
	if !found || strings.ContainsAny(scheme, "/?#") {
		scheme, rest = "https", strings.TrimPrefix(text, "//")
	}
	// Clients forgive much in a path that Go's parser does not.
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Scheme == "file" {
		return nil
	}
	host := publicHost(u.Hostname())
	if host == "" {
		return nil
	}
	if u.Port() == "" {
		return []string{host}
	}
	port, err := ParseRange(u.Port())
	if err != nil {
		return nil
	}
	return slices.Compact([]string{host, Spell(host, int(port.First))})
}

// publicHost spells a host as patterns do, or returns "" for one that cannot be public.
// What a name resolves to is judged when it is dialled.
func publicHost(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		if !Public(addr) || addr.Zone() != "" {
			return ""
		}
		return OfAddress(addr)
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	host = Canonical(host)
	dot := strings.LastIndexByte(host, '.')
	// A name that ends in a number is an address to some resolvers, as 127.1 is.
	if !validName(host) || dot < 0 || host[dot+1] <= '9' || slices.Contains(localEndings, host[dot:]) {
		return ""
	}
	return host
}

// Under reports whether a host's name is one of the domains, or lies below one. Case counts.
func Under(host string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		return host == domain || strings.HasSuffix(host, "."+domain)
	})
}
