package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"belljar/internal/base/escape"
	"belljar/internal/run/relay"
)

const (
	// gracePeriod is how long a server that is replaced gets to end, and then to obey SIGTERM.
	gracePeriod = 3 * time.Second
	// settleLimit bounds the wait for a new server to finish with its handshake.
	settleLimit = time.Second
)

// restart replaces the server by the wanted one, unless a call is under way.
func (l *live) restart() {
	resume, err := l.relay.Pause()
	if errors.Is(err, relay.ErrNotMCP) {
		l.reporter().notice("the change to its files or variables", "it takes effect at its next start")
	}
	if err != nil {
		return
	}
	defer resume()
	old, next := l.current.Load().session, l.wanted
	old.say("restarting %s, as its grants have changed", escape.Line(old.name))
	l.wanted = nil
	defer l.withdrawing.Store(false)
	// There is no server to pass a signal to in between.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(l.ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err = cmp.Or(l.replace(ctx, next), ctx.Err()); err == nil {
		return
	}
	err = fmt.Errorf("the server did not start under it: %w", err)
	// Falling back would give the server again what the user has revoked.
	if !l.withdrawing.Load() && ctx.Err() == nil {
		opts := old.Options
		opts.Policy = old.Policy.WithLive(next.Policy) // hosts may have been revoked since it started
		if again, failed := newSession(old.target, opts); failed == nil && l.replace(ctx, again) == nil {
			l.refuse(err)
			return
		}
	}
	in := l.current.Load()
	in.session.reporter.notice("the change to its policy", err.Error())
	in.session.stop(in, fmt.Errorf("its policy changed, and %w; correct the policy, and reconnect it in your agent", err))
}

// replace ends the server first, so that the next finds its files and ports free.
func (l *live) replace(ctx context.Context, s *session) error {
	l.relay.Detach()
	l.current.Load().end()
	srv, err := s.start(ctx)
	if err != nil {
		return err
	}
	in := l.adopt(s, srv)
	s.reporter.noteRestart()
	return l.relay.Attach(in.input, func() <-chan struct{} { return l.follow(in) }, func() {
		// It may still be at work on the roots that it was given.
		for end := time.Now().Add(settleLimit); !s.reporter.process.Idle() && time.Now().Before(end); {
			time.Sleep(5 * time.Millisecond)
		}
	})
}

// end stops a server as an agent does, so that it can save its state.
func (in *instance) end() {
	steps := []func(){func() { _ = in.input.Close() }, func() { in.signal(syscall.SIGTERM) }, in.kill}
	for _, step := range steps {
		step()
		select {
		case <-in.ended:
			return
		case <-time.After(gracePeriod):
		}
	}
	<-in.ended
}

// noteRestart tells the agent, which would otherwise count on a document or a page that the server had open.
func (r *reporter) noteRestart() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = append(r.pending, notePrefix+
		"the server was restarted before this call, as its grants changed. What it held only in memory is gone.")
}
