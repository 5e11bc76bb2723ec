package gateway

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway/database"
)

const (
	// lifetime bounds a connection to the sinkhole; in HTTP/1, each request on it.
	lifetime = 30 * time.Second
	// pause is how long a client of an unknown protocol may be silent before it is taken
	// to wait for a reply. firstByteWait is the same before it has sent anything.
	pause         = 300 * time.Millisecond
	firstByteWait = 2 * time.Second
)

// exchange is one connection to the sinkhole, inside TLS where the client speaks it.
type exchange struct {
	g       *Gateway
	to      destination
	socket  *stream
	conn    net.Conn
	r       *bufio.Reader
	secure  bool
	failing bool
	end     time.Time // zero once there is no deadline
	// answerWait is how long a client may take to answer a greeting.
	answerWait time.Duration
}

// serveSinkhole records what a client sends, and answers so that it neither hangs nor learns much.
func (g *Gateway) serveSinkhole(c *stream, to destination) {
	x := &exchange{g: g, to: to, socket: c, conn: c, r: bufio.NewReader(c), end: time.Now().Add(lifetime)}
	_ = c.SetDeadline(x.end)
	x.checkFailing()
	start, err := x.opening()
	if errors.Is(err, io.EOF) && to.Addr().IsLoopback() && !slices.Contains(databasePorts, to.Port()) {
		g.noteProbe(to.Port())
	}
	if len(start) > 0 && start[0] == tlsHandshake {
		if !x.handshake() {
			return
		}
		start, err = x.opening()
	}
	_, scripted := protocolOf(to.Port())
	switch server := database.Recognise(start); {
	case server != nil && !x.failing:
		x.serveDatabase(server)
	case errors.Is(err, os.ErrDeadlineExceeded) && !scripted && !x.failing:
		x.greet()
	case isHTTP2(start):
		x.serveHTTP2()
	case isHTTP(start):
		x.serveHTTP()
	default:
		x.serveRaw()
	}
	if x.secure && !x.failing {
		_ = x.conn.Close()
	}
}

// checkFailing makes the connection end in a reset, if the network is to fail now.
func (x *exchange) checkFailing() {
	if x.failing = x.g.failing.Load(); x.failing {
		_ = x.socket.SetLinger(0)
	}
}

const tlsHandshake = 0x16

// opening returns the client's first bytes without consuming them, or none if it waits to be greeted.
func (x *exchange) opening() ([]byte, error) {
	wait := firstByteWait
	_, scripted := protocolOf(x.to.Port())
	switch known := x.g.greetings.of(x.to.Port()); {
	case slices.Contains(hostlist.WebPorts, x.to.Port()):
		wait = lifetime
	case x.to.Port() == smtpsPort && !x.secure:
	case known.answered:
		wait = pause / 10
	case known.usual, scripted:
		wait = pause
	}
	if err := x.waitFor(wait); err != nil {
		return nil, err
	}
	return x.r.Peek(x.r.Buffered())
}

// waitFor waits a while for more from the client.
func (x *exchange) waitFor(limit time.Duration) error {
	x.socket.in.due.Store(limit <= pause)
	defer x.socket.in.due.Store(false)
	left := time.Until(x.end)
	_ = x.conn.SetReadDeadline(time.Now().Add(min(limit, left)))
	_, err := x.r.Peek(1)
	_ = x.conn.SetReadDeadline(x.end)
	return err
}

// replayed is a connection whose first bytes were already read into a buffer.
type replayed struct {
	net.Conn
	r io.Reader
}

func (c replayed) Read(p []byte) (int, error) { return c.r.Read(p) }

func (x *exchange) handshake() bool {
	var asked string
	conn := tls.Server(replayed{x.conn, x.r}, &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			asked = hello.ServerName
			cert, err := x.g.cfg.Authority.Issue(cmp.Or(asked, x.to.name, x.to.Addr().String()))
			// Unread session tickets would turn the client's close into a reset, and lose its last data.
			cfg := &tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: hello.SupportedProtos, SessionTicketsDisabled: true}
			if slices.Contains(hello.SupportedProtos, "http/1.1") {
				cfg.NextProtos = []string{"http/1.1"}
			}
			return cfg, err
		},
	})
	if err := conn.Handshake(); err != nil {
		e := x.to.event(evidence.EventSend, "tcp")
		e.Detail = evidence.Untrusted
		x.g.record(e, []byte(asked))
		return false
	}
	x.conn, x.r, x.secure = conn, bufio.NewReader(conn), true
	return true
}

// serveRaw records a protocol other than HTTP. When the client falls silent it
// is sent the end of the stream, and what it still says is recorded too.
func (x *exchange) serveRaw() {
	t := x.g.newRecording(x.socket, x.to.event(evidence.EventSend, "tcp"))
	defer t.flush()
	if d, ok := protocolOf(x.to.Port()); ok && !x.failing {
		d.converse(io.TeeReader(x.r, t), x.conn)
		return
	}
	var err error
	for err == nil && x.r.Buffered() > 0 {
		_, _ = io.CopyN(t, x.r, int64(x.r.Buffered()))
		err = x.waitFor(pause)
	}
	if x.failing || err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	t.flush()
	if conn, ok := x.conn.(interface{ CloseWrite() error }); ok {
		_ = conn.CloseWrite()
	}
	_, _ = io.Copy(t, struct{ io.Reader }{x.r})
}
