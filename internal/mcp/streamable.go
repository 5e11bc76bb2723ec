package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"belljar/internal/mcp/wire"
)

const (
	methodInitialized = "notifications/initialized"
	methodCancelled   = "notifications/cancelled"

	// maxResumes bounds how often in a row a stream is reopened without bringing an event.
	maxResumes = 3
)

func (h *HTTP) sendStreamable(ctx context.Context, p outbound) error {
	switch {
	case p.method == methodCancelled && h.current().initRequest == nil:
		h.cancel(p.params.Text("requestId"))
		return nil
	case p.id != nil && p.ownVersion != "":
		return h.postStateless(ctx, p)
	}
	session := h.current().session
	err := h.post(ctx, p)
	if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusNotFound &&
		session != "" && p.id != nil {
		if h.renewSession(ctx, session) == nil {
			return h.post(ctx, p)
		}
	}
	return err
}

// postStateless sends a request that is cancelled by closing its stream.
func (h *HTTP) postStateless(ctx context.Context, p outbound) error {
	call, cancel := context.WithCancel(ctx)
	h.mu.Lock()
	h.calls[wire.AsText(p.id)] = cancel
	h.mu.Unlock()
	err := h.post(call, p)
	// An agent may call a tool from a list that it has kept, which this transport has not seen.
	if status, ok := errors.AsType[*StatusError](err); ok && status.rpc != nil && status.rpc.Code == codeHeaderMismatch &&
		p.method == "tools/call" {
		list := newOutbound(outgoing{ID: p.id, Method: "tools/list", Params: wire.Object{"_meta": p.params["_meta"]}}.bytes())
		if list.internal = true; h.post(call, list) == nil {
			err = h.post(call, p)
		}
	}
	if !h.cancel(wire.AsText(p.id)) {
		return nil // the caller cancelled it, and wants no answer
	}
	return err
}

func (h *HTTP) cancel(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	cancel, ok := h.calls[id]
	if ok {
		cancel()
		delete(h.calls, id)
	}
	return ok
}

// renewSession replaces a session that the server has forgotten.
func (h *HTTP) renewSession(ctx context.Context, expired string) error {
	h.renew.Lock()
	defer h.renew.Unlock()
	state := h.current()
	if state.session != expired {
		return nil
	}
	initRequest := newOutbound(state.initRequest)
	initRequest.internal = true
	if err := h.post(ctx, initRequest); err != nil {
		return err
	}
	return h.post(ctx, newOutbound(outgoing{Method: methodInitialized}.bytes()))
}

// post sends one message, and delivers all that comes back up to its response.
func (h *HTTP) post(ctx context.Context, p outbound) error {
	response, err := h.do(ctx, http.MethodPost, h.url, h.headerFor(p), p.body)
	if err != nil {
		return err
	}
	if p.method == methodInitialize {
		h.update(func(s *httpState) { s.session, s.initRequest = response.Header.Get(headerSession), p.body })
	}
	if p.method == methodInitialized {
		go h.listen(h.current().session)
	}
	if isEventStream(response) && p.id != nil {
		return h.follow(ctx, response, p)
	}
	defer response.Body.Close()
	if p.id == nil {
		return nil
	}
	body, err := readBody(response.Body)
	if err != nil {
		return err
	}
	if messages, noise := split(body); messages == nil || len(noise) > 0 {
		if response.StatusCode == http.StatusAccepted && h.Kind() != "" {
			return nil // the response will come on the listening stream
		}
		return fmt.Errorf("%w: HTTP %d with %s", ErrNotMCP, response.StatusCode,
			cmp.Or(response.Header.Get("Content-Type"), "no content type"))
	}
	_, err = h.accept(ctx, bytes.TrimSpace(body), p)
	return err
}

// follow reads a request's stream, resuming it where the server allows that.
func (h *HTTP) follow(ctx context.Context, response *http.Response, p outbound) error {
	var stream eventStream
	for idle := 0; ; idle++ {
		before := stream.lastID
		err := h.relay(ctx, &stream, response, p)
		if !errors.Is(err, io.EOF) {
			return err
		}
		if stream.lastID != before {
			idle = 0
		}
		if stream.lastID == "" || idle == maxResumes || p.ownVersion != "" {
			return cmp.Or(ctx.Err(), fmt.Errorf("the server ended its stream without answering %s", p.method))
		}
		if response, err = h.reopen(ctx, &stream); err != nil {
			return err
		}
	}
}

// listen receives what a server sends outside any request, while the session lasts.
func (h *HTTP) listen(session string) {
	var stream eventStream
	response, err := h.do(h.life, http.MethodGet, h.url, h.sessionHeader(), nil)
	for brief := 0; err == nil; brief++ {
		opened := time.Now()
		if limit, ok := errors.AsType[*LimitError](h.relay(h.life, &stream, response, outbound{})); ok {
			h.end(limit)
		}
		if time.Since(opened) > handshakeWait {
			brief = 0
		}
		if brief == maxResumes || !isEventStream(response) || h.current().session != session {
			return
		}
		response, err = h.reopen(h.life, &stream)
	}
}

func (h *HTTP) reopen(ctx context.Context, stream *eventStream) (*http.Response, error) {
	select {
	case <-time.After(cmp.Or(stream.retry, time.Second)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	header := h.sessionHeader()
	if stream.lastID != "" {
		header.Set("Last-Event-ID", stream.lastID)
	}
	return h.do(ctx, http.MethodGet, h.url, header, nil)
}

// relay delivers a response's events. It returns nil once p is answered, and io.EOF at the end.
func (h *HTTP) relay(ctx context.Context, stream *eventStream, response *http.Response, p outbound) error {
	defer response.Body.Close()
	stream.readFrom(response.Body)
	for {
		e, err := stream.next()
		switch {
		case err != nil:
			return err
		case e.name == "endpoint" && h.Kind() == "":
			return fmt.Errorf("%w over streamable HTTP", ErrNotMCP)
		case e.name == "" || e.name == "message":
			if answered, err := h.accept(ctx, e.data, p); answered || err != nil {
				return err
			}
		}
	}
}

// accept delivers data, and reports whether it held the response to p.
func (h *HTTP) accept(ctx context.Context, data []byte, p outbound) (answered bool, err error) {
	messages, _ := split(data)
	for _, m := range messages {
		if p.id == nil || m.Has("method") {
			continue
		}
		if !m.Has("id") && len(messages) == 1 { // an error from before the id was read
			m["id"] = p.id
			data = wire.Encode(m)
		}
		if p.awaited != nil {
			delete(p.awaited, m.Text("id"))
			answered = len(p.awaited) == 0
		} else if m.Text("id") == wire.AsText(p.id) {
			answered = true
			h.learn(p, m)
		}
	}
	if answered && p.internal {
		return true, nil
	}
	return answered, h.deliver(ctx, data)
}

// learn notes what a response means for later requests.
func (h *HTTP) learn(p outbound, response wire.Object) {
	switch {
	case !response.Has("result"):
	case p.method == methodInitialize:
		h.update(func(s *httpState) { s.kind, s.revision = Streamable, response.Object("result").Text("protocolVersion") })
	case p.method == "tools/list" && p.ownVersion != "":
		h.learnBindings(response.Object("result").List("tools"))
		fallthrough
	case p.ownVersion != "":
		h.update(func(s *httpState) { s.kind = cmp.Or(s.kind, Streamable) })
	}
}
