package gateway

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"

	"belljar/internal/base/hostlist"
)

// The gateway listens on single addresses, and only when a connection is expected,
// so that the command can still bind any port itself.

const (
	maxTransient = 512 // listeners kept besides the permanent ones
	// maxProbes is how many loopback connections may close without sending data before
	// the gateway concludes that the server is looking for a free port.
	maxProbes = 3
)

type endpoint struct {
	proto string
	netip.AddrPort
}

// endpointOf returns where a connection to an address ends.
func endpointOf(proto string, to netip.AddrPort) endpoint {
	addr := to.Addr().Unmap()
	switch addr {
	case netip.IPv4Unspecified():
		addr = loopback4
	case netip.IPv6Unspecified():
		addr = netip.IPv6Loopback()
	}
	return endpoint{proto, netip.AddrPortFrom(addr, to.Port())}
}

// wildcard returns the same port on every address of the family.
func (at endpoint) wildcard() endpoint {
	if at.Addr().Is4() {
		return endpoint{at.proto, netip.AddrPortFrom(netip.IPv4Unspecified(), at.Port())}
	}
	return endpoint{at.proto, netip.AddrPortFrom(netip.IPv6Unspecified(), at.Port())}
}

// closeRule says when a listener is closed.
type closeRule int

const (
	permanent closeRule = iota // never
	transient                  // when it is the oldest of too many
	oneShot                    // once the expected connections came, since the command may want the loopback port
)

type listener struct {
	io.Closer
	closeRule closeRule
	expected  int
}

// portTable is guarded by Gateway.mu.
type portTable struct {
	open       map[endpoint]*listener
	order      []endpoint      // all but the permanent ones, oldest first
	usedInside map[uint16]bool // loopback ports that the sandbox uses itself
	probes     int
	limit      int // of order
}

func (t *portTable) add(at endpoint, l *listener) {
	if t.open == nil {
		t.open, t.usedInside = map[endpoint]*listener{}, map[uint16]bool{}
	}
	t.open[at] = l
	if l.closeRule != permanent {
		if t.order = append(t.order, at); len(t.order) > t.limit {
			t.close(t.order[0])
		}
	}
}

func (t *portTable) close(at endpoint) {
	if l := t.open[at]; l != nil {
		_ = l.Close()
		delete(t.open, at)
		t.order = slices.DeleteFunc(t.order, func(e endpoint) bool { return e == at })
	}
}

// arrived counts a connection.
func (t *portTable) arrived(at endpoint, l *listener) {
	if l.expected--; l.closeRule == oneShot && l.expected <= 0 && t.open[at] == l && at.proto == "tcp" {
		t.close(at)
	}
}

// Expect makes the gateway ready for a connection or datagram that the sandbox
// is about to send. Proto is "tcp" or "udp".
func (g *Gateway) Expect(proto string, to netip.AddrPort) {
	at := endpointOf(proto, to)
	if to.Port() == 0 || at.AddrPort == resolver() || proto != "tcp" && proto != "udp" {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	// Where a listener cannot be had, the sandbox finds the port closed, which is safe.
	switch {
	case proto == "tcp" && g.cfg.Mode == AllowList && !g.permits(g.destinationOf(at.AddrPort)):
	case !at.Addr().IsLoopback():
		_ = g.listen(at, transient)
	case g.cfg.Mode == Sinkhole:
		g.interceptLoopback(at)
	}
}

// Release frees a port that the sandbox is about to bind. Without it, a wildcard
// address cannot be bound on a port that has been used to reach the outside.
func (g *Gateway) Release(port uint16) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ports.usedInside[port] = true
	for at, l := range g.ports.open {
		if at.Port() == port && l.closeRule != permanent {
			g.ports.close(at)
		}
	}
}

// interceptLoopback answers on a loopback port where nothing listens, to see what is sent there.
func (g *Gateway) interceptLoopback(at endpoint) {
	if g.ports.usedInside[at.Port()] || g.ports.probes >= maxProbes {
		return
	}
	if g.ports.open[at] == nil {
		// A client of "localhost" tries both families, and must get to the one that is served.
		other := endpoint{at.proto, netip.AddrPortFrom(loopback4, at.Port())}
		if at.Addr().Is4() {
			other.AddrPort = netip.AddrPortFrom(netip.IPv6Loopback(), at.Port())
		}
		if g.ports.open[other] == nil && g.open != nil && inUse(g.open, other) || g.listen(at, oneShot) != nil {
			return
		}
	}
	g.ports.open[at].expected++
}

// noteProbe notes a loopback connection that only tested whether the port is open.
func (g *Gateway) noteProbe(port uint16) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ports.usedInside[port] = true
	g.ports.probes++
}

// listenForAddresses opens the allowed ports of bare addresses, which no look-up precedes.
func (g *Gateway) listenForAddresses() (first error) {
	allow := g.allow.Load()
	// Wildcard listeners go first, and then serve the single addresses too.
	for _, wild := range []bool{true, false} {
		for i, p := range slices.Concat(allow.lasting, allow.byCall) {
			if (p.Host == hostlist.Any) != wild {
				continue
			}
			how := permanent
			if i >= len(allow.lasting) && !wild {
				how = transient
			}
			for _, addr := range p.Addresses() {
				for _, port := range p.Ports {
					// Not every kernel has IPv6.
					if err := g.listen(endpoint{"tcp", netip.AddrPortFrom(addr, port)}, how); addr.Is4() {
						first = cmp.Or(first, err)
					}
				}
			}
		}
	}
	return first
}

// listen serves an endpoint, unless that is already done. The caller holds g.mu.
func (g *Gateway) listen(at endpoint, how closeRule) error {
	if err := g.ctx.Err(); err != nil || g.ports.open[at] != nil || g.ports.open[at.wildcard()] != nil {
		return err
	} else if g.open == nil {
		g.ports.add(at, &listener{Closer: io.NopCloser(nil), closeRule: how})
		return nil
	}
	socket, err := bind(g.open, at)
	if err != nil {
		return fmt.Errorf("listening on %s: %w", at.AddrPort, err)
	}
	l := &listener{Closer: socket, closeRule: how}
	in := g.inputs.add(socket)
	g.ports.add(at, l)
	g.workers.Go(func() {
		defer in.remove()
		if at.proto == "tcp" {
			g.accept(in, at, l)
		} else {
			g.receive(in, g.destinationOf(at.AddrPort))
		}
	})
	return nil
}
