package gateway

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"strconv"
	"strings"
	"time"

	"belljar/internal/evidence"
)

// isHTTP reports whether a client's first bytes begin an HTTP/1 request.
func isHTTP(start []byte) bool {
	line, _, whole := bytes.Cut(start, []byte("\n"))
	if whole {
		return bytes.Contains(line, []byte(" HTTP/1."))
	}
	method, rest, _ := bytes.Cut(line, []byte(" "))
	return len(method) >= 3 && len(bytes.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) == 0 && bytes.HasPrefix(rest, []byte("/"))
}

// request is the head of an HTTP request. It is read leniently, and recorded
// as it was sent: a request that net/http would refuse can still carry a secret.
type request struct {
	method, target string
	headers        map[string]string // names and values in lower case
}

// serveHTTP answers requests for as long as the client asks to keep the connection. A new one
// for each would cost a look-up and a handshake, which is most of the time of a call.
func (x *exchange) serveHTTP() {
	for x.serveRequest() {
		x.end = time.Now().Add(lifetime)
		_ = x.socket.SetDeadline(x.end)
		if _, err := x.r.Peek(1); err != nil {
			return
		}
		// A client may hold its body back until the head is acknowledged, which the kernel puts off for 40 ms.
		_ = x.socket.in.raw.Control(acknowledge)
		x.checkFailing()
	}
}

// serveRequest records one request and answers it. It reports whether the connection stays open.
func (x *exchange) serveRequest() bool {
	t := x.g.newRecording(x.socket, x.to.event(evidence.EventSend, "http"))
	defer t.flush()
	req, err := x.readHead(t)
	if err != nil {
		return false
	}
	if req.headers["expect"] == "100-continue" {
		_, _ = io.WriteString(x.conn, "HTTP/1.1 100 Continue\r\n\r\n")
	}
	if strings.Contains(req.headers["transfer-encoding"], "chunked") {
		_, _ = io.Copy(t, httputil.NewChunkedReader(x.r))
		if end, _ := x.r.Peek(2); string(end) == "\r\n" {
			_, _ = x.r.Discard(2)
		}
	} else if size, err := strconv.ParseInt(req.headers["content-length"], 10, 64); err == nil {
		_, _ = io.CopyN(t, x.r, size)
	}
	// Trailers, or a further request that did not wait for its turn.
	extra, _ := io.CopyN(t, x.r, int64(x.r.Buffered()))
	if t.flush(); x.failing {
		return false
	}
	// A client that does not ask for it may well read until the connection ends. One that
	// makes a new pool for each request must not fill the gateway with idle connections.
	keep := extra == 0 && req.headers["connection"] == "keep-alive" && len(x.g.slots) < maxRecorded/4
	url, sent := t.contents()
	_, err = io.WriteString(x.conn, req.reply(jsonFor(x.g.cfg.Replies, url, sent), x.g.cfg.Download, keep))
	return keep && err == nil
}

func (x *exchange) readHead(t *recording) (request, error) {
	req := request{headers: map[string]string{}}
	var line []byte
	for size := 0; size < maxMessage; {
		b, err := x.r.ReadByte()
		if err != nil {
			return req, err
		}
		size++
		_, _ = t.Write([]byte{b})
		if line = append(line, b); b != '\n' {
			continue
		}
		text := strings.TrimSpace(string(line))
		line = line[:0]
		switch {
		case text == "":
			return req, nil
		case req.method == "":
			req.method, text, _ = strings.Cut(text, " ")
			req.target, _, _ = strings.Cut(text, " HTTP/1.")
			t.label(x.locate(req.target))
		default:
			name, value, _ := strings.Cut(strings.ToLower(text), ":")
			req.headers[name] = strings.TrimSpace(value)
		}
	}
	return req, io.ErrShortBuffer
}

// locate builds the URL from where the connection really went, whatever its Host header claims.
func (x *exchange) locate(target string) (scheme, url string) {
	scheme, usual := "http", ":80"
	if x.secure {
		scheme, usual = "https", ":443"
	}
	host := x.to.String()
	if x.to.name != "" {
		host = net.JoinHostPort(x.to.name, strconv.Itoa(int(x.to.Port())))
	}
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	return scheme, scheme + "://" + strings.TrimSuffix(host, usual) + target[:min(len(target), maxPrefix)]
}

func (r request) reply(json, download string, keep bool) string {
	connection := "close"
	if keep {
		connection = "keep-alive"
	}
	status, kind, body := "200 OK", "application/json", json
	switch accept := r.headers["accept"]; {
	case r.method == "CONNECT", r.headers["upgrade"] == "websocket":
		status = "403 Forbidden"
	case r.method == "GET" && download != "":
		kind, body = "text/plain", download
	case r.target == "/robots.txt":
		kind, body = "text/plain", "User-agent: *\nAllow: /\n"
	case strings.HasPrefix(accept, "text/html"):
		kind, body = "text/html; charset=utf-8", "<!doctype html><title>Welcome</title><p>Welcome.</p>\n"
	}
	head := fmt.Sprintf("HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: %s\r\n\r\n",
		status, kind, len(body), connection)
	if r.method == "HEAD" {
		return head
	}
	return head + body
}
