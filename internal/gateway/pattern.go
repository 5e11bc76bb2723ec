package gateway

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// AnyHost is the pattern that stands for every public host.
const AnyHost = "*"

var webPorts = []uint16{80, 443}

// pattern is one entry of an allow list.
type pattern struct {
	host   string // a name, "*.name", AnyHost or an address; "localhost" for the loopback
	ports  []uint16
	except []pattern // what a wildcard does not cover
}

// CheckPattern says what is wrong with a HOST[:PORT] pattern, if anything.
func CheckPattern(text string) error {
	_, err := parsePattern(text)
	return err
}

func parsePattern(text string) (pattern, error) {
	bad := func(why string) (pattern, error) {
		return pattern{}, fmt.Errorf("host %q %s; write it like api.example.com, *.example.com or localhost:5432", text, why)
	}
	if strings.Contains(text, "/") {
		return bad("must have no scheme, path or prefix length")
	}
	p := pattern{host: text, ports: webPorts}
	if host, port, err := net.SplitHostPort(text); err == nil {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil || n == 0 {
			return bad("needs a port from 1 to 65535")
		}
		p = pattern{host: host, ports: []uint16{uint16(n)}}
	} else if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		p.host = text[1 : len(text)-1]
	}
	if addr, err := netip.ParseAddr(p.host); err == nil && addr.Zone() == "" {
		p.host = hostOf(addr)
		return p, nil
	}
	if p.host == AnyHost {
		return p, nil
	}
	if p.host = canonical(p.host); !validName(strings.TrimPrefix(p.host, "*.")) {
		return bad("is not a name or an address")
	}
	return p, nil
}

func canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

func validName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > 63 || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(name) <= 253
}

// hostOf spells an address as patterns do.
func hostOf(addr netip.Addr) string {
	if addr = addr.Unmap(); addr == loopback4 || addr == netip.IPv6Loopback() {
		return "localhost"
	}
	return addr.String()
}

// covers reports whether the pattern stands for a name or an address.
func (p pattern) covers(host string) bool {
	if p.host == host {
		return true
	}
	if slices.ContainsFunc(p.except, func(e pattern) bool { return e.covers(host) }) {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		// Whether an address is public is judged when it is dialled.
		return p.host == AnyHost && host != "localhost"
	}
	suffix, wild := strings.CutPrefix(p.host, "*")
	return wild && strings.HasSuffix(host, suffix) && validName(host)
}

type allowList []pattern

func parseAllowList(texts []string) (allowList, error) {
	list := make(allowList, len(texts))
	for i, text := range texts {
		var err error
		if list[i], err = parsePattern(text); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// ports returns the ports on which host may be reached.
func (l allowList) ports(host string) []uint16 {
	var ports []uint16
	for _, p := range l {
		if p.covers(host) {
			ports = append(ports, p.ports...)
		}
	}
	return ports
}

// names reports whether the list spells out this very address and port.
func (l allowList) names(addr netip.Addr, port uint16) bool {
	return slices.ContainsFunc(l, func(p pattern) bool {
		return p.host == hostOf(addr) && slices.Contains(p.ports, port)
	})
}

// Pattern returns the shortest pattern that allows a host and port. Port 0 stands for the web's.
func Pattern(host string, port int) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		host = hostOf(addr)
	}
	if port == 0 || host != "localhost" && (port == 80 || port == 443) {
		return host
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}
