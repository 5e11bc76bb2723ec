package tokenproxy

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
)

var errEncoding = errors.New("its reply is compressed in a way that was not asked for, " +
	"so belljar cannot take secrets out of it")

// clean takes the secrets out of a reply.
func (x *exchange) clean(reply *http.Response) error {
	if reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden {
		x.explainRefusal()
	}
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return x.cleanWebSocket(reply)
	}
	if len(x.real.pairs) == 0 || reply.Body == http.NoBody || reply.ContentLength == 0 || x.Method == http.MethodHead {
		return nil
	}
	body := &cleaner{from: reply.Body, values: x.real, finite: reply.ContentLength > 0}
	switch encoding := strings.ToLower(strings.Join(reply.Header["Content-Encoding"], ",")); encoding {
	case "gzip", "x-gzip", "deflate":
		body.from, reply.ContentLength = &inflater{from: bufio.NewReader(reply.Body), gzip: encoding != "deflate"}, -1
		reply.Header.Del("Content-Encoding")
		reply.Header.Del("Content-Length")
	case "", "identity", "none", "utf-8", "utf8", "binary": // some services put the wrong thing there
	default:
		return errEncoding
	}
	reply.Body = struct {
		io.Reader
		io.Closer
	}{body, reply.Body}
	return nil
}

// explainRefusal reports a credential that the host refused, if the server may have made it from a placeholder.
func (x *exchange) explainRefusal() {
	if len(x.bound) == 0 {
		return
	}
	x.mu.Lock()
	neverSwapped := x.swap.IsZero() // otherwise it is likely an access token that has run out
	x.mu.Unlock()
	if name := x.bound[0].Name; x.Signed() || neverSwapped && x.HasCredential() {
		const why = "the host refused its credential, which the server may have made from the placeholder of "
		x.report(Refusal{Why: why + name, Hold: name})
	}
}

// inflater starts at the first read, so that a stream's headers do not wait for its body.
type inflater struct {
	from  *bufio.Reader
	gzip  bool
	plain io.Reader
}

func (f *inflater) Read(p []byte) (int, error) {
	if f.plain == nil {
		start, err := f.from.Peek(1)
		var plain io.Reader
		switch {
		case err != nil:
		case f.gzip:
			plain, err = gzip.NewReader(f.from)
		case start[0]&0x0f == 8:
			plain, err = zlib.NewReader(f.from)
		default: // some servers leave out zlib's header
			plain = flate.NewReader(f.from)
		}
		if err != nil {
			return 0, err
		}
		f.plain = plain
	}
	return f.plain.Read(p)
}

// cleanWriter cleans the headers of a reply, and of each informational one before it.
type cleanWriter struct {
	http.ResponseWriter
	secrets *spellings
}

func (w cleanWriter) WriteHeader(status int) {
	w.secrets.header(w.Header())
	if _, set := w.Header()["Content-Type"]; !set && status >= http.StatusOK {
		w.Header()["Content-Type"] = nil // or net/http would guess one
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w cleanWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
