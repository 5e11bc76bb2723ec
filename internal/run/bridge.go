package run

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"belljar/internal/base/escape"
	"belljar/internal/mcp"
	"belljar/internal/mcp/remote"
	"belljar/internal/run/relay"
	"belljar/internal/secret"
)

// drainTimeout is how long open requests may take once the agent has closed its input.
const drainTimeout = 30 * time.Second

// remoteServer bridges a remote server to stdio.
type remoteServer struct {
	session   *session
	transport mcp.Transport
	input     *io.PipeWriter
	output    *io.PipeReader
	answers   *io.PipeWriter

	ctx    context.Context
	cancel context.CancelCauseFunc
	mu     sync.Mutex
	open   map[string]bool // the ids of unanswered requests
	closed bool            // the agent will send no more
}

// exitStatus is the cause with which a bridge ends when nothing has failed.
type exitStatus int

func (exitStatus) Error() string { return "the bridge has ended" }

func (s *session) bridge() (server, error) {
	if s.Offline {
		return nil, errors.New("a remote server cannot be reached with --offline")
	}
	transport, err := remote.Open(s.target)
	if err != nil {
		return nil, err
	}
	b := &remoteServer{session: s, transport: transport, open: map[string]bool{}}
	b.ctx, b.cancel = context.WithCancelCause(context.Background())
	requests, input := io.Pipe()
	b.input = input
	b.output, b.answers = io.Pipe()
	go b.send(requests)
	go b.receive()
	context.AfterFunc(b.ctx, func() {
		_, _, _ = transport.Close(), requests.Close(), b.answers.Close()
	})
	return b, nil
}

// eachMessage visits a line's one message, or each of its batch.
func eachMessage(line []byte, visit func(m gjson.Result)) {
	if json.Valid(line) { // which also bounds nesting
		for _, m := range gjson.ParseBytes(line).Array() {
			visit(m)
		}
	}
}

func (b *remoteServer) send(requests io.Reader) {
	lines := bufio.NewScanner(requests)
	lines.Buffer(nil, relay.MaxMessage)
	for lines.Scan() {
		line := bytes.Clone(bytes.TrimSpace(lines.Bytes()))
		switch ids, alone := b.note(line); {
		case len(line) == 0:
		case len(ids) == 0 || alone:
			b.deliver(line, ids)
		default:
			// Sending a request returns only with its response, and others must not wait for that.
			go b.deliver(line, ids)
		}
	}
	time.AfterFunc(drainTimeout, func() { b.cancel(exitStatus(0)) })
	b.update(func() { b.closed = true })
}

// note records a line's requests as open, and returns their ids. alone
// means that nothing else may be sent until the line has its response.
func (b *remoteServer) note(line []byte) (ids []json.RawMessage, alone bool) {
	eachMessage(line, func(m gjson.Result) {
		switch id, method := m.Get("id"), m.Get("method").Str; {
		case method == "notifications/cancelled":
			b.update(func() { delete(b.open, m.Get("params.requestId").String()) })
		case method != "" && id.Exists():
			ids, alone = append(ids, json.RawMessage(id.Raw)), method == "initialize"
			if method != "subscriptions/listen" { // which lasts as long as the agent does
				b.update(func() { b.open[id.String()] = true })
			}
		}
	})
	return ids, alone
}

// deliver sends a line, and answers its requests if it could not be sent.
func (b *remoteServer) deliver(line []byte, ids []json.RawMessage) {
	err := b.transport.Send(b.ctx, line)
	if err == nil || b.ctx.Err() != nil {
		return
	}
	text := secret.Mask(err.Error())
	b.session.say("%s", escape.Line(b.session.name+": "+text))
	_, unreached := errors.AsType[remote.UnreachedError](err)
	for _, id := range ids {
		if unreached {
			b.session.journal.undelivered(gjson.ParseBytes(id).String())
		}
		answer, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": mcp.RPCError{Code: mcp.CodeInternal, Message: "belljar: " + text}})
		b.answer(answer)
	}
}

func (b *remoteServer) receive() {
	for {
		message, err := b.transport.Receive()
		if err != nil {
			b.cancel(err)
			return
		}
		b.answer(message)
	}
}

func (b *remoteServer) answer(message []byte) {
	b.session.journal.learnSignIn(remote.Secrets(b.transport)) // a sign-in brings new tokens
	_, _ = b.answers.Write(append(message, '\n'))
	eachMessage(message, func(m gjson.Result) {
		if !m.Get("method").Exists() {
			b.update(func() { delete(b.open, m.Get("id").String()) })
		}
	})
}

// update changes what is outstanding, and ends the bridge when nothing is.
func (b *remoteServer) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if change(); b.closed && len(b.open) == 0 {
		b.cancel(exitStatus(0))
	}
}

func (b *remoteServer) pipes() (io.WriteCloser, io.Reader) { return b.input, b.output }
func (b *remoteServer) kill()                              { b.signal(syscall.SIGKILL) }

func (b *remoteServer) signal(sig os.Signal) {
	switch sig {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGKILL:
		b.cancel(exitStatus(128 + int(sig.(syscall.Signal))))
	}
}

func (b *remoteServer) wait() int {
	<-b.ctx.Done()
	if code, ok := errors.AsType[exitStatus](context.Cause(b.ctx)); ok {
		return int(code)
	}
	b.session.say("%s", escape.Line(b.session.name+": "+secret.Mask(context.Cause(b.ctx).Error())))
	return 1
}
