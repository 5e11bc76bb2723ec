package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

func (d destination) hostPort() string {
	return net.JoinHostPort(d.host(), strconv.Itoa(int(d.Port())))
}

// choose returns the proxy for a destination, or nil. All but port 80 counts as HTTPS.
func (p Proxy) choose(to destination) (*url.URL, error) {
	scheme := "https"
	if to.Port() == 80 {
		scheme = "http"
	}
	cfg := httpproxy.Config{HTTPProxy: p.HTTP, HTTPSProxy: p.HTTPS, NoProxy: p.Except}
	via, err := cfg.ProxyFunc()(&url.URL{Scheme: scheme, Host: to.hostPort()})
	if err != nil {
		// The cause would repeat the URL, password and all.
		return nil, errors.New("the proxy variables do not hold a URL")
	}
	return via, nil
}

// dialProxy returns a connection that leads to the destination through the user's proxy.
func dialProxy(ctx context.Context, via *url.URL, to destination) (net.Conn, error) {
	if strings.HasPrefix(via.Scheme, "socks") {
		dialer, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", to.hostPort())
	}
	dial, port := new(net.Dialer).DialContext, "80"
	if via.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, fmt.Errorf("reaching the proxy: %w", err)
	}
	header := http.Header{}
	if via.User != nil {
		password, _ := via.User.Password()
		header.Set("Proxy-Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if to.Port() == 80 {
		return newPlainProxy(conn, header, strings.TrimSuffix(to.hostPort(), ":80")), nil
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := tunnel(conn, header, to.hostPort()); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func tunnel(conn net.Conn, header http.Header, hostPort string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort}, Host: hostPort, Header: header}
	if err := req.Write(conn); err != nil {
		return err
	}
	// Reading past the reply would swallow the greeting of a server that speaks first.
	resp, err := http.ReadResponse(bufio.NewReader(byteByByte{io.LimitReader(conn, maxMessage)}), req)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %s", resp.Status)
	}
	return err
}

type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

// plainProxy carries unencrypted HTTP, for which proxies refuse tunnels. Every
// request is readdressed to the allowed host, whichever it names itself.
type plainProxy struct {
	net.Conn
	requests *io.PipeWriter
}

func newPlainProxy(conn net.Conn, header http.Header, host string) plainProxy {
	r, w := io.Pipe()
	go func() {
		err := readdress(r, conn, header, host)
		_ = r.CloseWithError(err)
		if half, ok := conn.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	return plainProxy{conn, w}
}

func readdress(from io.Reader, to io.Writer, header http.Header, host string) error {
	bounded := &io.LimitedReader{R: from}
	requests := bufio.NewReader(bounded)
	for {
		bounded.N = maxMessage
		req, err := http.ReadRequest(requests)
		if err != nil {
			return err
		}
		bounded.N = 1 << 62
		// TRACE would echo the proxy's password to the sandbox.
		if req.Method == http.MethodConnect || req.Method == http.MethodTrace || req.URL.Opaque != "" {
			return errors.ErrUnsupported
		}
		req.URL.Scheme, req.URL.Host, req.URL.User, req.Host = "http", host, nil, host
		req.Header["Proxy-Authorization"] = header["Proxy-Authorization"]
		if err := req.WriteProxy(to); err != nil {
			return err
		}
	}
}

func (p plainProxy) Write(b []byte) (int, error) { return p.requests.Write(b) }
func (p plainProxy) CloseWrite() error           { return p.requests.Close() }
func (p plainProxy) Close() error                { return errors.Join(p.requests.Close(), p.Conn.Close()) }
