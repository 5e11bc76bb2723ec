package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"sync"
	"time"

	"belljar/internal/mcp/wire"
)

// The HTTP transports, named as agents' configs name them.
const (
	Streamable = "http"
	LegacySSE  = "sse"
)

// HTTP is a Transport to an endpoint that speaks streamable HTTP or legacy SSE.
// It finds out which, and keeps the session and the protocol's headers.
//
// Over streamable HTTP, sending a request returns only once its response has
// been handed to Receive; a caller that must go on sends it in a goroutine.
type HTTP struct {
	client *http.Client
	url    string
	hint   string
	inbox  chan []byte
	life   context.Context
	end    context.CancelCauseFunc
	renew  sync.Mutex // held while an expired session is replaced

	mu    sync.Mutex
	state httpState
	calls map[string]context.CancelFunc // stateless requests under way, by id
}

type httpState struct {
	kind        string
	endpoint    string // where legacy SSE takes messages
	session     string
	revision    string
	initRequest []byte                     // the initialize request, to start a session again
	bindings    map[string][]headerBinding // by tool
}

// NewHTTP returns a transport to the endpoint at url. The hint, Streamable,
// LegacySSE or empty, says only which to try first.
func NewHTTP(client *http.Client, url, hint string) *HTTP {
	h := &HTTP{client: client, url: url, hint: hint, inbox: make(chan []byte), calls: map[string]context.CancelFunc{}}
	h.life, h.end = context.WithCancelCause(context.Background())
	return h
}

// Kind returns Streamable or LegacySSE once the server has answered.
func (h *HTTP) Kind() string { return h.current().kind }

func (h *HTTP) current() httpState {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.state
}

func (h *HTTP) update(change func(*httpState)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.state)
}

// outbound is a message that is being sent.
type outbound struct {
	body       []byte
	id         json.RawMessage // set for a request
	method     string
	params     wire.Object
	ownVersion string          // the revision that a stateless request names
	awaited    map[string]bool // of a batch, the ids that have no response yet
	internal   bool            // the transport sent it itself, so its response is not delivered
}

func newOutbound(body []byte) outbound {
	m := wire.AsObject(body)
	p := outbound{body: body, method: m.Text("method"), params: m.Object("params")}
	if m.Has("method") && m.Has("id") {
		p.id = m["id"]
	}
	if m == nil {
		p.readBatch()
	}
	p.ownVersion = p.params.Object("_meta").Text(metaPrefix + "protocolVersion")
	return p
}

// readBatch notes the requests of a batch, which revision 2025-03-26 allows.
func (p *outbound) readBatch() {
	messages, _ := split(p.body)
	p.awaited = map[string]bool{}
	for _, m := range messages {
		if m.Has("method") && m.Has("id") {
			p.id, p.awaited[m.Text("id")] = m["id"], true
		}
	}
}

// Send implements Transport. A refusal that is not JSON-RPC is a *StatusError.
func (h *HTTP) Send(ctx context.Context, message []byte) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(h.life, stop)()

	p := newOutbound(message)
	var err error
	switch kind := h.Kind(); {
	case kind == LegacySSE:
		err = h.postLegacy(ctx, p)
	case kind == "" && p.method == methodInitialize:
		err = h.sendFirst(ctx, p)
	default:
		err = h.sendStreamable(ctx, p)
	}
	if status, ok := errors.AsType[*StatusError](err); ok && status.rpc != nil && p.id != nil && !status.NeedsSignIn() {
		return h.deliver(ctx, outgoing{ID: p.id, Error: status.rpc}.bytes())
	}
	if err != nil && h.life.Err() != nil {
		return context.Cause(h.life)
	}
	return err
}

// sendFirst tries both transports with the initialize request.
func (h *HTTP) sendFirst(ctx context.Context, p outbound) error {
	first, second := h.sendStreamable, h.startLegacy
	if h.hint == LegacySSE {
		first, second = second, first
	}
	err := first(ctx, p)
	if !wrongTransport(err) {
		return err
	}
	if other := second(ctx, p); !wrongTransport(other) {
		return other
	}
	return err
}

// Receive implements Transport. Each message is one line of JSON.
func (h *HTTP) Receive() ([]byte, error) {
	select {
	case message := <-h.inbox:
		return message, nil
	case <-h.life.Done():
		return nil, context.Cause(h.life)
	}
}

func (h *HTTP) deliver(ctx context.Context, message []byte) error {
	// JSON has line breaks only between its tokens.
	for i, c := range message {
		if c == '\n' || c == '\r' {
			message[i] = ' '
		}
	}
	select {
	case h.inbox <- message:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close implements Transport, and ends the session on the server.
func (h *HTTP) Close() error {
	if h.life.Err() == nil && h.current().session != "" {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if response, err := h.do(ctx, http.MethodDelete, h.url, h.sessionHeader(), nil); err == nil {
			response.Body.Close()
		}
	}
	h.end(ErrClosed)
	h.client.CloseIdleConnections()
	return nil
}

// do makes one HTTP request. Any status but success is a *StatusError.
func (h *HTTP) do(
	ctx context.Context, method, address string, header http.Header, body []byte,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Accept", eventsType)
	if method != http.MethodGet {
		request.Header.Set("Accept", "application/json, "+eventsType)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, newStatusError(response)
	}
	return response, nil
}

// withoutURL drops the address from an error, since it may hold a secret.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

const eventsType = "text/event-stream"

func isEventStream(response *http.Response) bool {
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return media == eventsType
}

func readBody(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, MaxMessage+1))
	if len(data) > MaxMessage {
		return nil, overSize(MaxMessage, "for one response")
	}
	if err != nil {
		return nil, fmt.Errorf("the answer broke off: %w", err)
	}
	return data, nil
}
