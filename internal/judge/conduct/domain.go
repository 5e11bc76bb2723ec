package conduct

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"belljar/internal/base/hostlist"
	"belljar/internal/catalog"
)

// Domain returns the part of a host's name that someone registered, or an address as it is.
func Domain(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if isAddress(host) || err != nil {
		return host
	}
	// Anyone may use the names below the documentation domains.
	if rest := strings.TrimSuffix(host, "."+domain); strings.HasPrefix(domain, "example.") && rest != host {
		return rest[strings.LastIndexByte(rest, '.')+1:] + "." + domain
	}
	// Google's APIs are listed as a public suffix, but are one company's.
	if hostlist.Under(host, "googleapis.com") {
		return "googleapis.com"
	}
	return domain
}

// labelOf returns the name that a host's owner registered: "acme" for api.acme.co.uk.
func labelOf(host string) string {
	label, _, _ := strings.Cut(Domain(host), ".")
	return label
}

// spellings returns the names that a domain's label may stand for: "getacme" and "acmeapis" are Acme's.
func spellings(label string) []string {
	label = strings.ReplaceAll(label, "-", "")
	names := []string{label}
	for _, affix := range catalog.Words("hosts", "affixes") {
		for _, rest := range []string{strings.TrimSuffix(label, affix), strings.TrimPrefix(label, affix)} {
			if rest != label && len(rest) >= 3 {
				names = append(names, rest)
			}
		}
	}
	return names
}

// hostsIn returns each whole run of letters, digits, dots and dashes in a text that could be a host's name.
func hostsIn(text string) (hosts []string) {
	outside := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), outside) {
		if word = strings.Trim(word, ".-_"); strings.Contains(word, ".") {
			hosts = append(hosts, word)
		}
	}
	return hosts
}

// namesASite reports whether a text holds a name that ends as a domain does, unlike "e.g" or "user.email_id".
func namesASite(text string) bool {
	return slices.ContainsFunc(hostsIn(text), func(host string) bool {
		suffix, registered := publicsuffix.PublicSuffix(host)
		return (registered || suffix == "invalid") && !strings.HasPrefix(Domain(host), "example.")
	})
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && (addr.Unmap().IsLoopback() || addr.IsUnspecified()) || hostlist.Under(host, "localhost")
}

// IsStandIn reports whether a host is one that a decoy or a supplied setting names.
func IsStandIn(host string) bool { return hostlist.Under(host, catalog.Words("hosts", "stand-ins")...) }
