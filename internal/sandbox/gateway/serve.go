package gateway

import (
	"context"
	"net"
	"time"

	"belljar/internal/evidence"
)

// accept serves a listener's connections until it is closed.
func (g *Gateway) accept(in *input, at endpoint, l *listener) {
	for in.await() == nil {
		conn, err := acceptFrom(in.raw)
		if err != nil {
			time.Sleep(10 * time.Millisecond) // descriptors may have run out
			continue
		}
		g.mu.Lock()
		g.ports.arrived(at, l) // closing cannot block here: await no longer holds the socket
		g.mu.Unlock()
		g.admit(conn, g.destinationOf(conn.LocalAddr().(*net.TCPAddr).AddrPort()))
	}
}

// admit serves a connection, if there is room for it.
func (g *Gateway) admit(conn *net.TCPConn, to destination) {
	select {
	case g.slots <- struct{}{}:
		c := &stream{TCPConn: conn, in: g.inputs.add(conn)}
		g.workers.Go(func() { g.serve(c, to) })
	default:
		reset(conn)
	}
}

func (g *Gateway) serve(c *stream, to destination) {
	stop := context.AfterFunc(g.ctx, func() { _ = c.Close() })
	defer func() {
		stop()
		c.in.remove()
		_ = c.Close()
		<-g.slots
	}()
	switch {
	case to.AddrPort == resolver(), to.Port() == 53 && g.cfg.Mode == Sinkhole:
		g.serveDNS(c, to)
	case g.cfg.Mode == Sinkhole:
		g.serveSinkhole(c, to)
	default:
		g.forward(c, to)
	}
}

// receive serves a UDP socket until it is closed. No datagram is ever forwarded.
func (g *Gateway) receive(in *input, to destination) {
	for in.await() == nil {
		if data, reply, err := receiveFrom(in.raw); err == nil {
			g.received(data, to, reply)
		}
	}
}

func (g *Gateway) received(data []byte, to destination, reply func([]byte)) {
	switch {
	case to.Port() == 53:
		g.answerDNS(data, to, reply)
	case g.cfg.Mode == AllowList:
		g.deny(to.event(evidence.EventDenied, "udp"), "only TCP is forwarded")
	default:
		g.record(to.event(evidence.EventSend, "udp"), data)
	}
}

func (g *Gateway) deny(e evidence.Event, why string) {
	e.Kind, e.Detail = evidence.EventDenied, why
	g.emit(e)
}

// reset ends a connection so that its client sees an error, not an empty reply.
func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}
