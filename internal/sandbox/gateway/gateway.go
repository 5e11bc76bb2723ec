package gateway

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
)

// SocketFunc makes a socket in the sandbox's network namespace, whose loopback
// is up. It is called for as long as the gateway lives, one call at a time.
type SocketFunc func(domain, typ, proto int) (fd int, err error)

// Gateway serves one sandbox.
type Gateway struct {
	cfg   Config
	allow atomic.Pointer[allowed]
	open  SocketFunc
	emit  func(evidence.Event)
	names nameTable

	failing   atomic.Bool
	lasting   atomic.Int32 // connections to databases that have no deadline
	greetings greetingTable
	traffic   traffic
	recorded  atomic.Int64 // bytes of Data emitted so far

	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	workers sync.WaitGroup
	slots   chan struct{} // one for each connection being served
	inputs  inputs
	aimed   sync.Map // see Aim

	mu        sync.Mutex
	ports     portTable
	diagnosis *os.File                // for Listening
	unchecked map[*stream]destination // forwarded connections whose data the gateway does not see
}

// The most connections that are served at once; more are reset.
const (
	maxRecorded  = 256
	maxForwarded = 2048
)

// Start makes every address in the sandbox lead to the gateway, and serves it
// until Close. The caller needs CAP_NET_ADMIN over the namespace. Emit may be
// nil, and is called from several goroutines. Open is nil where there is no namespace: see Join and Aim.
func Start(cfg Config, open SocketFunc, emit func(evidence.Event)) (*Gateway, error) {
	allow, err := cfg.allowed()
	if err != nil {
		return nil, err
	}
	if emit == nil {
		emit = func(evidence.Event) {}
	}
	g := &Gateway{cfg: cfg, open: open, emit: emit, slots: make(chan struct{}, maxForwarded)}
	g.unchecked = map[*stream]destination{}
	g.allow.Store(allow)
	if cfg.Mode == Sinkhole {
		g.slots = make(chan struct{}, maxRecorded)
		if cfg.Authority == nil {
			g.cfg.Authority = newAuthority()
		}
	}
	if g.ports.limit = maxTransient; cfg.Mode == AllowList {
		g.ports.limit += 2 * hostlist.MaxRange
	}
	g.names.slots = map[string]int{}
	g.failing.Store(cfg.Failing)
	g.ctx, g.cancel = context.WithCancel(context.Background())
	if err := g.setUp(); err != nil {
		g.Close()
		return nil, fmt.Errorf("setting up the sandbox's network: %w", err)
	}
	return g, nil
}

func (g *Gateway) setUp() error {
	if g.open != nil {
		if err := addRoutes(g.open); err != nil {
			return err
		}
		if g.cfg.Mode == AllowList {
			g.sniffRefusals()
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, proto := range []string{"udp", "tcp"} {
		if err := g.listen(endpoint{proto, resolver()}, permanent); err != nil {
			return err
		}
	}
	if g.cfg.Mode == Sinkhole {
		return nil
	}
	return g.listenForAddresses()
}

func resolver() netip.AddrPort { return netip.AddrPortFrom(netip.MustParseAddr(Resolver), 53) }

// NameOf returns the name for which the gateway gave out addr, or "".
func (g *Gateway) NameOf(addr netip.Addr) string { return g.names.nameOf(addr) }

// SetFailing makes a sinkhole reset each connection once it has recorded the request, or answer again.
func (g *Gateway) SetFailing(failing bool) { g.failing.Store(failing) }

// Sync returns once all that the sandbox has sent so far has been emitted.
func (g *Gateway) Sync() { g.inputs.settle() }

// Idle reports whether the gateway has nothing to read or to answer.
func (g *Gateway) Idle() bool { return g.inputs.idle() }

// Close emits what is outstanding and ends every connection. Nothing is emitted after it.
func (g *Gateway) Close() {
	g.Sync()
	g.mu.Lock()
	g.cancel()
	_ = g.diagnosis.Close()
	for at := range g.ports.open {
		g.ports.close(at)
	}
	g.mu.Unlock()
	g.workers.Wait()
}

// destination is what a connection is meant for.
type destination struct {
	netip.AddrPort
	name string // empty for a bare address
}

func (g *Gateway) destinationOf(to netip.AddrPort) destination {
	addr := to.Addr().Unmap()
	return destination{netip.AddrPortFrom(addr, to.Port()), g.NameOf(addr)}
}

// host is the destination as patterns spell it.
func (d destination) host() string {
	if d.name != "" {
		return d.name
	}
	return hostlist.OfAddress(d.Addr())
}

// event leaves out a name's address, which is made up and differs between runs.
func (d destination) event(kind evidence.EventKind, proto string) evidence.Event {
	e := evidence.Event{Kind: kind, Proto: proto, Host: d.name, Port: int(d.Port())}
	if d.name == "" {
		e.Addr = d.Addr().String()
	}
	return e
}
