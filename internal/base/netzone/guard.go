package netzone

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"belljar/internal/base/hostlist"
)

const (
	dialTime   = 10 * time.Second
	lookUpTime = 2 * time.Second
)

// Guard holds the requests that one service causes to the internet and to that service's own zone.
// It learns that zone from the first connection, since the user who named the service may mean any.
type Guard struct {
	host       string
	onlyPublic bool
	resolver   *net.Resolver
	zoneOf     func(netip.Addr) Zone

	mu   sync.Mutex
	zone Zone
}

// For returns the guard for a service at a host that the user named.
func For(host string) *Guard {
	return &Guard{host: hostlist.Canonical(host), resolver: net.DefaultResolver, zoneOf: Of}
}

// OnlyPublic returns the guard for a service that a stranger named.
func OnlyPublic() *Guard {
	g := For("")
	g.onlyPublic, g.zone = true, Public
	return g
}

// Zone returns where the service was found.
func (g *Guard) Zone() Zone {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.zone
}

func (g *Guard) isOwn(host string) bool { return !g.onlyPublic && hostlist.Canonical(host) == g.host }

// found notes an address of the service. One that has answered from the internet is a stranger's for good.
func (g *Guard) found(zone Zone) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.zone == Unknown || zone == Public {
		g.zone = zone
	}
}

// allows returns the test for the addresses of a URL's host.
func (g *Guard) allows(u *url.URL) func(netip.Addr) bool {
	return func(addr netip.Addr) bool {
		own, zone := g.Zone(), g.zoneOf(addr)
		// Under TLS the certificate tells the service from others, so its name may move, as when a VPN comes up.
		if g.isOwn(u.Hostname()) && (own == Unknown || own == zone || u.Scheme == "https") {
			return true
		}
		// A server on this machine may have its company's sign-in, which a certificate vouches for.
		if own == Loopback && zone == Private && u.Scheme == "https" {
			return true
		}
		return zone == Public || zone == own && zone != LinkLocal
	}
}

// Check judges a URL by what its host resolves to now. It is for connections that a proxy or
// another program makes, and so lets through a name that does not resolve here.
func (g *Guard) Check(ctx context.Context, u *url.URL) error {
	if isOddNumber(u.Hostname()) {
		return fmt.Errorf("it led to %s, an address in a spelling that belljar cannot judge", u.Hostname())
	}
	addrs := g.lookUp(ctx, u.Hostname())
	for _, addr := range addrs {
		if !g.allows(u)(addr) {
			return &RefusedError{addr.Unmap()}
		}
	}
	for _, addr := range addrs {
		// What another program reaches is not on this machine, whatever the name's owner answers here.
		if zone := g.zoneOf(addr); g.isOwn(u.Hostname()) && (zone == Public || zone == Private) {
			g.found(zone)
		}
	}
	return nil
}

// isOddNumber reports a host such as 167772165 or 0xa.5, which Go takes for a name, and C for an address.
func isOddNumber(host string) bool {
	_, notAddress := netip.ParseAddr(host)
	host = hostlist.Canonical(host)
	_, notNumber := strconv.ParseUint(host[strings.LastIndexByte(host, '.')+1:], 0, 64)
	return notAddress != nil && notNumber == nil
}

func (g *Guard) lookUp(ctx context.Context, host string) []netip.Addr {
	if hostlist.Under(strings.ToLower(host), "localhost") {
		return []netip.Addr{netip.IPv6Loopback()}
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	addrs, _ := g.resolver.LookupNetIP(ctx, "ip", host)
	return addrs
}

// Transport makes requests under a Guard.
type Transport struct {
	guard           *Guard
	direct, proxied *http.Transport
	checked         sync.Map // the origins that passed; behind a proxy, a look-up is often slow to fail
}

// Transport returns one with the settings of base, such as its proxy.
func (g *Guard) Transport(base *http.Transport) *Transport {
	t := &Transport{guard: g, direct: base.Clone(), proxied: base.Clone()}
	t.direct.Proxy, t.direct.DialContext = nil, g.dial
	return t
}

// urlKey carries a request's URL to its dial.
type urlKey struct{}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var proxy *url.URL
	var err error
	if t.proxied.Proxy != nil {
		proxy, err = t.proxied.Proxy(request)
	}
	if err == nil && proxy == nil {
		return t.direct.RoundTrip(request.WithContext(context.WithValue(request.Context(), urlKey{}, request.URL)))
	}
	// The proxy is the user's own, wherever it is. It resolves the name itself, so only a look-up can be judged.
	origin := request.URL.Scheme + "://" + request.URL.Host
	if _, passed := t.checked.Load(origin); err == nil && !passed {
		err = t.guard.Check(request.Context(), request.URL)
	}
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	t.checked.Store(origin, true)
	return t.proxied.RoundTrip(request)
}

// CloseIdleConnections is called by that of an http.Client.
func (t *Transport) CloseIdleConnections() {
	t.direct.CloseIdleConnections()
	t.proxied.CloseIdleConnections()
}

func (g *Guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	u := ctx.Value(urlKey{}).(*url.URL)
	dialer := net.Dialer{Timeout: dialTime, Resolver: g.resolver, Control: Control(g.allows(u))}
	conn, err := dialer.DialContext(ctx, network, address)
	if err == nil && g.isOwn(u.Hostname()) {
		g.found(g.zoneOf(conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr()))
	}
	return conn, err
}
