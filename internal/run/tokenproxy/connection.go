package tokenproxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret/binding"
)

const (
	maxHeader = 256 << 10
	// maxHosts bounds the certificates that are kept, as a binding may have a wildcard.
	maxHosts = 256
	// fresh is how long the gateway's own connection is trusted to be still open.
	fresh = 5 * time.Second
)

var quiet = log.New(io.Discard, "", 0) // net/http's messages may quote a secret

// hostState is what the connections to one host share.
type hostState struct {
	name        string
	certificate tls.Certificate
	issued      time.Time
	trusted     atomic.Bool // the server has sent a request inside TLS
}

func (p *Proxy) stateOf(host string) (_ *hostState, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	state := p.hosts[host]
	if state == nil || time.Now().Unix()-state.issued.Unix() > 24*60*60 { // by the wall clock, which runs on in a suspend
		if len(p.hosts) >= maxHosts {
			clear(p.hosts)
		}
		state = &hostState{name: host, issued: time.Now()}
		if state.certificate, err = p.authority.Issue(host); err != nil {
			return nil, err
		}
		p.hosts[host] = state
	}
	return state, nil
}

// connection is one of the server's, with its own connections to the real host.
type connection struct {
	*Proxy
	to     gateway.Outside
	bound  []binding.Binding
	state  *hostState // nil without TLS
	names  headerNames
	opened time.Time
	unused chan net.Conn // to.Conn, until a request takes it

	once      sync.Once
	transport *http.Transport
	served    atomic.Bool
}

// serve returns once the server has closed the connection.
func (p *Proxy) serve(conn net.Conn, to gateway.Outside) {
	c := &connection{Proxy: p, to: to, bound: p.boundAt(to), opened: time.Now(), unused: make(chan net.Conn, 1)}
	c.unused <- to.Conn
	defer c.close()
	defer conn.Close()
	in := c.incoming(conn)
	start, err := in.r.Peek(1)
	if err != nil {
		return
	}
	if start[0] == tlsHandshake {
		in = c.incoming(tls.Server(in, c.tlsConfig()))
		// Some clients check a certificate only after the handshake, and then hang up.
		if start, err = in.r.Peek(1); err != nil {
			if c.state == nil || !c.state.trusted.Load() {
				p.cfg.Report(p.cannotRead(to,
					"the server hung up on belljar's certificate, as one does that has its own list of authorities"))
			}
			return
		}
		c.state.trusted.Store(true)
	}
	const notHTTP = "it is not HTTP, and belljar must read what goes to this host"
	if start[0] < 'A' || start[0] > 'Z' {
		p.cfg.Report(p.cannotRead(to, notHTTP))
		return
	}
	server := &http.Server{
		Handler: c, MaxHeaderBytes: maxHeader, ErrorLog: quiet, DisableGeneralOptionsHandler: true,
		Protocols: new(http.Protocols),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // any TLS has been taken off by now
	_ = server.Serve(&single{conn: in})
	if !c.served.Load() && !c.names.http2.Load() {
		p.cfg.Report(p.cannotRead(to, notHTTP))
	}
}

// tlsConfig offers a certificate for where the connection really goes, whichever name the client asks for.
func (c *connection) tlsConfig() *tls.Config {
	return &tls.Config{
		NextProtos: []string{"h2", "http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (_ *tls.Certificate, err error) {
			host := c.to.Host
			if host == "localhost" && hello.ServerName == "" {
				host = "127.0.0.1"
			}
			if c.state, err = c.stateOf(host); err != nil {
				return nil, err
			}
			return &c.state.certificate, nil
		},
	}
}

// upstream returns the way to the real host. It speaks HTTP/2 where the server does.
func (c *connection) upstream(http2 bool) *http.Transport {
	c.once.Do(func() {
		c.transport = &http.Transport{
			DialContext: c.dial, DisableCompression: true, MaxResponseHeaderBytes: maxHeader,
			TLSHandshakeTimeout: 30 * time.Second, IdleConnTimeout: 90 * time.Second, Protocols: new(http.Protocols),
		}
		if c.state != nil {
			c.transport.TLSClientConfig = &tls.Config{RootCAs: c.roots(), ServerName: c.state.name}
		}
		c.transport.Protocols.SetHTTP1(!http2 || c.state != nil)
		c.transport.Protocols.SetHTTP2(http2)
		c.transport.Protocols.SetUnencryptedHTTP2(http2 && c.state == nil)
	})
	return c.transport
}

func (c *connection) dial(context.Context, string, string) (net.Conn, error) {
	select {
	case conn := <-c.unused:
		if time.Since(c.opened) < fresh {
			return conn, nil
		}
		_ = conn.Close()
	default:
	}
	return c.to.Again()
}

func (c *connection) close() {
	if c.once.Do(func() {}); c.transport != nil {
		c.transport.CloseIdleConnections()
	}
	_ = c.to.Close()
}

// incoming is the server's side of a connection.
type incoming struct {
	net.Conn
	r      *bufio.Reader
	once   sync.Once
	closed chan struct{}
}

func (c *connection) incoming(conn net.Conn) *incoming {
	return &incoming{Conn: conn, r: bufio.NewReader(io.TeeReader(conn, &c.names)), closed: make(chan struct{})}
}

func (in *incoming) Read(p []byte) (int, error) { return in.r.Read(p) }

func (in *incoming) Close() error {
	defer in.once.Do(func() { close(in.closed) })
	return in.Conn.Close()
}

// single is a listener with one connection, and lasts as long as that.
type single struct {
	conn  *incoming
	taken bool
}

func (l *single) Accept() (net.Conn, error) {
	if l.taken {
		<-l.conn.closed
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *single) Close() error   { return nil }
func (l *single) Addr() net.Addr { return l.conn.LocalAddr() }
