package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"belljar/internal/evidence"
)

// NotAllowed is the Detail of an EventDenied for a host or port that is not on the allow list.
const NotAllowed = "not an allowed host"

const dialTimeout = 30 * time.Second

// privateAddressError refuses a destination that is not on the internet.
type privateAddressError struct{ addr netip.Addr }

func (e privateAddressError) Error() string {
	return fmt.Sprintf("%s is a private address that is not itself allowed", e.addr)
}

// forward joins a connection to its real destination, if that is allowed.
func (g *Gateway) forward(c *stream, to destination) {
	if !g.permits(to) {
		g.deny(to.event(evidence.EventDenied, "tcp"), NotAllowed)
		reset(c.TCPConn)
		return
	}
	defer g.traffic.follow(c, to)()
	// Forwarding waits on the outside network, so Sync must not wait for this socket.
	c.in.remove()
	upstream, err := g.connect(to)
	if err != nil {
		e := to.event(evidence.EventConnect, "tcp")
		e.Detail = err.Error()
		if inward, ok := errors.AsType[privateAddressError](err); ok {
			e.Kind, e.Addr = evidence.EventDenied, inward.addr.String()
		}
		g.emit(e)
		reset(c.TCPConn)
		return
	}
	g.traffic.reach(c)
	defer upstream.Close()
	defer context.AfterFunc(g.ctx, func() { _ = upstream.Close() })()

	from, release := g.outgoing(c, to)
	defer release()
	if g.cfg.Mode == Open {
		from = io.TeeReader(from, &prefixRecorder{g: g, to: to})
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		relay(upstream, from, c.TCPConn)
	}()
	relay(c.TCPConn, upstream, upstream)
	<-sent
}

// relay copies one direction, in the kernel where both ends are plain sockets.
// The end of the stream is passed on; a failure ends both connections.
func relay(dst net.Conn, src io.Reader, source net.Conn) {
	_, err := io.Copy(dst, src)
	if half, ok := dst.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	if tcp, ok := dst.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_, _ = dst.Close(), source.Close()
}

// prefixRecorder records the start of a forwarded connection, unless it is encrypted.
type prefixRecorder struct {
	g         *Gateway
	to        destination
	seen      int
	encrypted bool
}

func (w *prefixRecorder) Write(p []byte) (int, error) {
	if w.seen == 0 && p[0] == tlsHandshake {
		w.encrypted = true
		w.g.record(w.to.event(evidence.EventSend, "tcp"), nil)
	}
	if !w.encrypted && w.seen < maxMessage {
		w.g.record(w.to.event(evidence.EventSend, "tcp"), p)
	}
	w.seen += max(len(p), maxPrefix) // so that many tiny writes reach the bound too
	return len(p), nil
}

// connect returns what a connection from the sandbox is to be joined to.
func (g *Gateway) connect(to destination) (net.Conn, error) {
	conn, err := g.dial(to)
	if err != nil || g.cfg.Intercept == nil {
		return conn, err
	}
	again := func() (net.Conn, error) { return g.dial(to) }
	return g.cfg.Intercept(Outside{Conn: conn, Host: to.host(), Port: to.Port(), Again: again}), nil
}

// dial connects to the very addresses that it checked, so a name cannot be rebound in between.
func (g *Gateway) dial(to destination) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(g.ctx, dialTimeout)
	defer cancel()
	if g.cfg.Upstream != nil {
		return g.cfg.Upstream(ctx, to.host(), to.Port())
	}
	addrs, err := g.addressesOf(ctx, to)
	if _, refused := errors.AsType[privateAddressError](err); refused {
		return nil, err
	}
	proxy, proxyErr := g.cfg.Proxy.choose(to)
	switch {
	case proxyErr != nil:
		return nil, proxyErr
	case proxy != nil:
		// Behind a proxy, outside names often do not resolve here at all.
		return dialProxy(ctx, proxy, to)
	case err != nil:
		return nil, err
	}
	return dialFirst(ctx, addrs, to.Port())
}

// addressesOf returns those of the destination's addresses that may be reached.
func (g *Gateway) addressesOf(ctx context.Context, to destination) ([]netip.Addr, error) {
	addrs := []netip.Addr{to.Addr()}
	if to.host() == "localhost" {
		addrs = []netip.Addr{loopback4, netip.IPv6Loopback()}
	} else if to.name != "" {
		var err error
		if addrs, err = lookUp(ctx, "ip", to.name); err != nil {
			return nil, err
		}
	}
	var usable []netip.Addr
	named := g.allow.Load().lasting
	for _, addr := range addrs {
		addr = addr.Unmap()
		trusted := g.cfg.Trusted && !addr.IsLinkLocalUnicast() && len(named.Ports(to.host())) > 0
		if trusted || named.Names(addr, to.Port()) || Public(addr) {
			usable = append(usable, addr)
		}
	}
	if len(usable) == 0 {
		return nil, privateAddressError{addrs[0].Unmap()}
	}
	return usable, nil
}

// lookUp is the machine's resolver; tests put their own names in its place.
var lookUp = net.DefaultResolver.LookupNetIP

// dialFirst tries the addresses in turn, without waiting long for one that is silent.
func dialFirst(ctx context.Context, addrs []netip.Addr, port uint16) (conn net.Conn, err error) {
	for i, addr := range addrs {
		var dialer net.Dialer
		if i < len(addrs)-1 {
			dialer.Timeout = 2 * time.Second
		}
		if conn, err = dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(addr, port).String()); err == nil {
			break
		}
	}
	return conn, err
}
