// Package gateway is a sandbox's only network: it answers its DNS queries and
// accepts its connections, then records them, and forwards those that are allowed.
package gateway

import (
	"cmp"
	"context"
	"net"

	"golang.org/x/net/http/httpproxy"

	"belljar/internal/evidence"
)

// Mode is what the gateway does with a connection.
type Mode int

// The modes. The zero value lets nothing out.
const (
	// Sinkhole records and answers, and forwards nothing.
	Sinkhole Mode = iota
	// AllowList forwards only to the hosts in Config.Allow.
	AllowList
	// Open forwards everything to public addresses, and records it.
	Open
)

// Config is the network that a sandbox gets. Apart from its functions it is plain data.
type Config struct {
	Mode Mode
	// Hostname, where set, replaces the usual one.
	Hostname string
	// Failing makes a sinkhole record attempts and then refuse them.
	Failing bool
	// Replies are the JSON with which a sinkhole answers HTTP.
	Replies []evidence.Reply
	// Download, where set, is a sinkhole's answer to every GET.
	Download string
	// Allow holds HOST[:PORT] patterns; without a port, 80 and 443.
	Allow []string
	// Except holds patterns of hosts that no wildcard in Allow covers.
	Except []string
	// ByCall holds patterns that are allowed for now, and only at public addresses. See Hosts.
	ByCall []string
	// Trusted marks Allow as the user's own registries, which may have private addresses.
	Trusted bool
	// Proxy holds the user's own proxy settings, for what is forwarded.
	Proxy Proxy
	// Authority is a sinkhole's throwaway certificate authority. Prepare sets it.
	Authority *Authority
	// Upstream, where set, makes the outside connections of a gateway that has no network itself.
	Upstream func(ctx context.Context, host string, port uint16) (net.Conn, error) `json:"-"`
	// Intercept, where set, comes between the sandbox and each outside connection. It is
	// never sent into a container, so what it knows stays in the caller's process.
	Intercept func(Outside) net.Conn `json:"-"`
}

// Outside is a connection to an allowed host, which the gateway has just made.
type Outside struct {
	net.Conn
	Host string // as patterns spell it
	Port uint16
	// Again makes another, with the same checks of its address.
	Again func() (net.Conn, error)
}

// Host returns the name that a wall gives the sandbox.
func (c Config) Host() string { return cmp.Or(c.Hostname, Hostname) }

// Proxy is the user's HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
type Proxy struct {
	HTTP, HTTPS, Except string
}

// ProxyFromEnvironment reads the user's proxy variables.
func ProxyFromEnvironment() Proxy {
	env := httpproxy.FromEnvironment()
	return Proxy{HTTP: env.HTTPProxy, HTTPS: env.HTTPSProxy, Except: env.NoProxy}
}
