package scan

import (
	"context"
	"errors"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/sandbox"
	"belljar/internal/scan/clock"
)

// A server that is idle and has not answered after retrySilence is started another
// way, if there is one. Otherwise it is waited for until the scan's time is up.
const retrySilence = 15 * time.Second

var errTryAgain = errors.New("it did not answer")

// server is the MCP server under scan, across all its starts.
type server struct {
	wall     sandbox.Wall
	spec     func() sandbox.Spec // for the next start
	recorder *recorder
	client   mcp.Options
	clock    clock.Setting
	current  *instance     // the latest; nil until a sandbox has been built
	took     time.Duration // from the first start to its list
}

// enter begins a phase, once all that happened before it is recorded.
func (s *server) enter(phase evidence.Phase) {
	if s.current != nil {
		s.current.process.Sync()
	}
	s.recorder.enter(phase, 0)
}

// start builds a fresh sandbox and connects to the server in it: over stdio, or over
// HTTP if it answers first on a port. If it is silent and giveUp says so, the error
// is errTryAgain. After an error, the caller must kill s.current. If no sandbox could
// be built, s.current is still the previous instance, whose output is thus kept.
func (s *server) start(ctx context.Context, giveUp func() bool) error {
	s.recorder.enter(evidence.PhaseStart, 0)
	for len(s.recorder.bound) > 0 {
		<-s.recorder.bound // an earlier sandbox's
	}
	in, err := startInstance(ctx, s.wall, s.clock.Apply(s.spec()), s.client)
	if err != nil {
		return err
	}
	s.current = in
	connecting, cancel := context.WithCancel(ctx)
	defer cancel()
	stdio := make(chan error, 1)
	go func() { stdio <- in.stdio.Connect(connecting) }()
	silence := time.After(min(retrySilence, remaining(ctx)/2))
	for {
		select {
		case err := <-stdio:
			return causeOf(connecting, err)
		case port := <-s.recorder.bound:
			if answered, err := in.connectHTTP(connecting, port, stdio); answered {
				return causeOf(connecting, err)
			}
		case <-silence:
			// A server that is still at work is slow, as on a busy machine. Other arguments would make it another server.
			if !in.process.Idle() {
				silence = time.After(time.Second)
			} else if giveUp() {
				return errTryAgain
			}
		}
	}
}

// connectHTTP tries the port on which the server has begun to listen. It reports
// whether the server answered there, or on stdio meanwhile.
func (in *instance) connectHTTP(ctx context.Context, port int, stdio <-chan error) (bool, error) {
	for _, wait := range []time.Duration{500 * time.Millisecond, 2 * time.Second} {
		select {
		case err := <-stdio:
			return true, err
		case <-time.After(wait):
		}
		asking, cancel := in.untilIdle(ctx, 5*time.Second)
		client, err := mcp.ConnectLocal(asking, in.process.Dial, port, in.options)
		cancel()
		if err == nil {
			in.client, in.port = client, port
			return true, nil
		}
	}
	return false, nil
}

// untilIdle returns a context that lasts for the wait, and then for as long as the server is at work.
func (in *instance) untilIdle(ctx context.Context, wait time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for !in.endsWithin(ctx, wait) && ctx.Err() == nil && !in.process.Idle() {
			wait = time.Second
		}
	}()
	return ctx, cancel
}

// causeOf replaces a context's bare error by the limit that ended it.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
