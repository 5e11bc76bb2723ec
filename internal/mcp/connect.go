package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/mcp/wire"
)

const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"

	// statelessRevision has no handshake: each request says who is asking.
	statelessRevision = "2026-07-28"
	metaPrefix        = "io.modelcontextprotocol/"

	// handshakeWait is how long one of initialize and server/discover may go unanswered before the other is tried too.
	handshakeWait = 10 * time.Second
)

// handshakeRevisions are those that begin with initialize, newest first.
var handshakeRevisions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// Stateless reports whether a revision has no handshake.
func Stateless(revision string) bool { return revision == statelessRevision }

// Connect agrees on a protocol revision with the server.
//
// By default it tries initialize before server/discover: servers on older SDKs
// exit or fall silent at an unknown first request, and a pipe cannot be opened
// again, whereas a stateless server refuses initialize and goes on.
func (c *Client) Connect(ctx context.Context) error {
	negotiate := c.initialize
	if c.opts.Revision == "" || c.opts.DiscoverFirst {
		negotiate = func(ctx context.Context) (evidence.Surface, error) { return c.negotiate(ctx, handshakeWait) }
	}
	serverInfo, err := negotiate(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.serverInfo = serverInfo
	c.mu.Unlock()
	return nil
}

func (c *Client) connected() evidence.Surface {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.serverInfo
}

// attempt is the outcome of initialize or of server/discover.
type attempt struct {
	serverInfo evidence.Surface
	err        error
}

func try(ctx context.Context, negotiate func(context.Context) (evidence.Surface, error)) <-chan attempt {
	done := make(chan attempt, 1)
	go func() {
		serverInfo, err := negotiate(ctx)
		done <- attempt{serverInfo, err}
	}()
	return done
}

// negotiate sends one of initialize and server/discover, and the other once the first
// has failed or has taken too long. It returns the result of whichever succeeds.
func (c *Client) negotiate(ctx context.Context, wait time.Duration) (evidence.Surface, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var initialized, discovered <-chan attempt
	var initErr, discoverErr error
	other := func() { discovered = try(ctx, c.discover) }
	if c.opts.DiscoverFirst {
		other()
		other, wait = func() { initialized = try(ctx, c.initialize) }, cmp.Or(c.opts.Patience, wait/5)
	} else {
		initialized = try(ctx, c.initialize)
	}
	other = sync.OnceFunc(other)
	timer := time.NewTimer(within(ctx, wait))
	defer timer.Stop()

	for initErr == nil || discoverErr == nil {
		select {
		case a := <-initialized:
			if initErr = a.err; initErr == nil {
				return a.serverInfo, nil
			}
			timer.Reset(wait / 2) // the server is running, so more silence means that it ignores server/discover
		case a := <-discovered:
			if discoverErr = a.err; discoverErr == nil {
				return a.serverInfo, nil
			}
		case <-timer.C:
			if initErr != nil {
				return evidence.Surface{}, initErr
			}
			if discoverErr == nil && c.opts.Busy != nil && c.opts.Busy() {
				timer.Reset(wait / 10)
				continue
			}
		}
		other()
	}
	// The error of initialize is the more useful, if the server knows that method.
	if lacksHandshake(initErr) || needsSignIn(discoverErr) {
		return evidence.Surface{}, discoverErr
	}
	return evidence.Surface{}, initErr
}

// lacksHandshake reports whether a refusal of initialize comes from a server that is only stateless.
func lacksHandshake(err error) bool {
	return hasCode(err, CodeMethodNotFound) || hasCode(err, codeHeaderMismatch) ||
		slices.Equal(supportedBy(err), []string{statelessRevision})
}

// refused reports whether the server answered with an error, as opposed to not answering.
func refused(err error) bool {
	_, ok := errors.AsType[*RPCError](err)
	return ok
}

// within shortens a wait to half of the time that ctx has left.
func within(ctx context.Context, wait time.Duration) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(wait, time.Until(deadline)/2)
	}
	return wait
}

func (c *Client) initialize(ctx context.Context) (serverInfo evidence.Surface, err error) {
	// A server should answer with a revision of its own, but some refuse one that they do not know.
	revisions := handshakeRevisions
	if only := c.acting().Revision; only != "" {
		revisions = []string{only}
	}
	info, capabilities := c.introduction()
	for _, revision := range revisions {
		raw, refusal := c.request(ctx, methodInitialize, wire.Object{
			"protocolVersion": wire.Encode(revision),
			"capabilities":    capabilities,
			"clientInfo":      info,
		})
		if refusal == nil {
			serverInfo = parseServerInfo(wire.AsObject(raw))
			serverInfo.Protocol = cmp.Or(serverInfo.Protocol, revision)
			// The error is ignored: if the connection is broken, the next request reports it.
			_ = c.transport.Send(ctx, outgoing{Method: methodInitialized}.bytes())
			return serverInfo, nil
		}
		err = cmp.Or(err, refusal)
		if !refused(refusal) || lacksHandshake(refusal) {
			break
		}
	}
	return serverInfo, err
}

func (c *Client) discover(ctx context.Context) (evidence.Surface, error) {
	params := wire.Object{"_meta": c.requestMeta(nil, statelessRevision, false)}
	raw, err := c.request(ctx, methodDiscover, params)
	if slices.Contains(supportedBy(err), statelessRevision) { // it may be one outdated instance of several
		raw, err = c.request(ctx, methodDiscover, params)
	}
	if err != nil {
		return evidence.Surface{}, err
	}
	result := wire.AsObject(raw)
	if supported := texts(result.List("supportedVersions")); !slices.Contains(supported, statelessRevision) {
		return evidence.Surface{}, &RPCError{
			Code:    codeUnsupportedVersion,
			Message: "it speaks only the protocol revisions " + clip.Head(fmt.Sprint(supported), 200),
		}
	}
	serverInfo := parseServerInfo(result)
	serverInfo.Protocol = statelessRevision
	return serverInfo, nil
}

// supportedBy returns the revisions that a refusal names.
func supportedBy(err error) []string {
	if rpc, ok := errors.AsType[*RPCError](err); ok {
		return texts(wire.AsObject(rpc.Data).List("supported"))
	}
	return nil
}

func texts(items []json.RawMessage) []string {
	var all []string
	for _, item := range items {
		all = append(all, wire.AsText(item))
	}
	return all
}

// requestMeta adds what a stateless server needs in every request to the caller's own _meta.
func (c *Client) requestMeta(own wire.Object, revision string, capable bool) json.RawMessage {
	info, capabilities := c.introduction()
	if capable {
		capabilities = json.RawMessage(allCapabilities)
	}
	meta := wire.Object{
		// With no level, a stateless server sends no log messages, and those can carry secrets.
		metaPrefix + "logLevel":        wire.Encode("debug"),
		metaPrefix + "protocolVersion": wire.Encode(revision),
		metaPrefix + "clientInfo":      info,
	}
	maps.Copy(meta, own)
	meta[metaPrefix+"clientCapabilities"] = capabilities
	return wire.Encode(meta)
}
