package tokenproxy

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"belljar/internal/secret/binding"
)

var errPlaceholder = errors.New("a placeholder in the body")

// forward sends the request to the host that the connection was made to, and passes the
// reply back. It follows no redirect.
func (x *exchange) forward(w http.ResponseWriter, r *http.Request) {
	transport := x.upstream(r.ProtoMajor == 2)
	if transport == nil {
		panic(http.ErrAbortHandler) // the server has hung up
	}
	in := r.WithContext(r.Context())
	if in.Header = http.Header(x.Header); x.Verb() != binding.WebSocket {
		in.Header.Del("Upgrade") // nothing could be checked or cleaned after it
	}
	body := &watchedBody{x: x, watch: watcher{proxy: x.Proxy}}
	proxy := httputil.ReverseProxy{
		Transport: transport, ErrorLog: quiet, BufferPool: buffers{},
		Rewrite:        func(pr *httputil.ProxyRequest) { x.rewrite(pr, body) },
		ModifyResponse: x.clean,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if refusal := body.refusal.Load(); refusal != nil {
				refusal.answer(w, http.StatusForbidden)
			} else {
				x.fail(w, err)
			}
		},
	}
	defer x.real.header(w.Header()) // the trailers
	proxy.ServeHTTP(cleanWriter{w, x.real}, in)
}

func (x *exchange) rewrite(pr *httputil.ProxyRequest, streamed io.ReadCloser) {
	out := pr.Out
	out.URL = &url.URL{
		Scheme: "http", Host: net.JoinHostPort(x.to.Host, strconv.Itoa(int(x.to.Port))),
		Opaque: x.Path, RawQuery: x.Query, ForceQuery: pr.In.URL.ForceQuery,
	}
	if strings.HasPrefix(x.Path, "//") { // as Opaque it would be taken for a host
		out.URL.Opaque, out.URL.RawPath = "", x.Path
		out.URL.Path, _ = url.PathUnescape(x.Path)
	}
	if x.state != nil {
		out.URL.Scheme = "https"
	}
	if out.Body != nil {
		out.Body = streamed
	}
	if x.whole && len(x.Body) > 0 {
		out.ContentLength, out.TransferEncoding = int64(len(x.Body)), nil
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.Body)), nil }
		out.Body, _ = out.GetBody()
	}
	// ReverseProxy drops these, but here they are the client's own.
	for _, name := range []string{"X-Forwarded-For", "X-Forwarded-Proto", "X-Forwarded-Host"} {
		if values, ok := pr.In.Header[name]; ok {
			out.Header[name] = values
		}
	}
	for _, name := range []string{"Host", "Expect", "Sec-Websocket-Extensions", "Grpc-Accept-Encoding"} {
		delete(out.Header, name)
	}
	// A reply must be read to be cleaned.
	if accepted := out.Header.Get("Accept-Encoding"); strings.Contains(accepted, "gzip") && out.Header["Range"] == nil {
		out.Header.Set("Accept-Encoding", "gzip")
	} else if accepted != "" {
		out.Header.Set("Accept-Encoding", "identity")
	}
	x.names.restore(out.Header)
}

// fail explains what only the proxy can know of. Any other failure looks to the server as it would without it.
func (x *exchange) fail(w http.ResponseWriter, err error) {
	why := ""
	operation, isNet := errors.AsType[*net.OpError](err)
	switch unverified, isUnverified := errors.AsType[*tls.CertificateVerificationError](err); {
	case isUnverified:
		why = "the host's certificate cannot be verified (" + unverified.Err.Error() + "); if it is from an authority of " +
			"your own, name that one's file in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS"
	case errors.Is(err, errEncoding):
		why = err.Error()
	case isNet && operation.Op == "remote error", strings.HasPrefix(err.Error(), "tls: "):
		why = "belljar cannot agree on TLS with the host, which may want the server's own certificate (" + err.Error() + ")"
	default:
		panic(http.ErrAbortHandler)
	}
	refusal := x.cannotRead(x.to, x.real.text(why))
	x.cfg.Report(refusal)
	refusal.answer(w, http.StatusBadGateway)
}

// watchedBody streams a body, and breaks it off at a placeholder.
type watchedBody struct {
	x       *exchange
	watch   watcher
	refusal atomic.Pointer[Refusal]
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.x.rest.Read(p)
	if s, found := b.watch.next(p[:n]); found {
		b.refusal.Store(new(b.x.misplaced(b.x.to, s, binding.Place{})))
		b.x.report(*b.refusal.Load())
		return 0, errPlaceholder
	}
	return n, err
}

func (b *watchedBody) Close() error { return nil }

// buffers spares each reply the making of one.
type buffers struct{}

const bufferSize = 32 << 10

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func (buffers) Get() []byte  { return bufferPool.Get().(*[bufferSize]byte)[:] }
func (buffers) Put(b []byte) { bufferPool.Put((*[bufferSize]byte)(b)) }
