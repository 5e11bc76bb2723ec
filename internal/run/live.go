package run

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/judge/drift"
	"belljar/internal/run/relay"
)

// policyInterval is how often the policy is looked at while the agent is silent.
const policyInterval = time.Second

// live serves an agent for as long as that runs, and keeps the server in step with its policy.
type live struct {
	ctx     context.Context
	relay   *relay.Relay
	current atomic.Pointer[instance]
	calls   callHosts
	doors   doors
	roots   roots

	withdrawing atomic.Bool // the server holds something that was revoked

	mu      sync.Mutex    // held for the whole of a change
	policy  policy.Policy // the last sound one, as it was loaded
	seen    string        // the text of its files
	refused bool          // that text could not be used
	wanted  *session      // to be started once no call is under way
	hungUp  bool          // the agent will send no more
}

// instance is one start of the server.
type instance struct {
	server
	session *session
	input   io.WriteCloser // nil where the server uses the terminal itself
	ended   chan struct{}
	code    int // set before ended is closed
}

func newLive(ctx context.Context, s *session, loaded policy.Policy) *live {
	l := &live{ctx: ctx, policy: loaded}
	l.relay = &relay.Relay{Rules: s.rules, Name: s.name, Reporter: l, Grants: l, Agent: os.Stdout, Noise: os.Stderr}
	l.relay.AllowCommand = func(tool string) string { return s.remedy("--tool", tool) }
	l.relay.Unapproved = func(items []drift.Item) { l.reporter().unapproved(items) }
	l.relay.Repin = s.repinCommand
	l.relay.Guard, l.relay.Record = &s.journal.guard, s.journal.begin
	l.relay.UnguardCommand = func(check string) string { return s.remedy("--unguarded", check) }
	if style := s.style(); style.Windows {
		l.relay.Respell = func(name, value string) string { return respell(style, name, value) }
	}
	return l
}

// adopt makes a server that has just started the current one.
func (l *live) adopt(s *session, srv server) *instance {
	in := &instance{server: srv, session: s, ended: make(chan struct{})}
	in.input, _ = srv.pipes()
	l.current.Store(in)
	s.journal.attach(s)
	l.calls.attach(s)
	l.doors.attach(s)
	s.reportEdits()
	s.reportForbidden()
	return in
}

// follow relays a server's output until it ends.
func (l *live) follow(in *instance) <-chan struct{} {
	go func() {
		defer close(in.ended)
		if _, output := in.pipes(); output != nil {
			if err := l.relay.FromServer(output); err != nil {
				in.session.stop(in, err)
			}
		}
		in.code = in.wait()
	}()
	return in.ended
}

// serve returns once the server ends, unless that is for a restart.
func (l *live) serve() (int, error) {
	in := l.current.Load()
	l.follow(in)
	if l.relay.Server = in.input; in.input != nil {
		go l.fromAgent()
	}
	defer l.doors.close()
	defer in.session.journal.close()
	ticker := time.NewTicker(policyInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.catchUp(false)
		case <-in.ended:
			l.mu.Lock()
			now := l.current.Load()
			l.hungUp = l.hungUp || now == in
			l.mu.Unlock()
			if now != in {
				in = now
			} else if stopped := in.session.stopped.Load(); stopped != nil {
				return in.code, *stopped
			} else {
				return in.code, nil
			}
		}
	}
}

func (l *live) fromAgent() {
	err := l.relay.FromAgent(os.Stdin)
	l.mu.Lock()
	defer l.mu.Unlock()
	in := l.current.Load()
	// It is no error if the server closes its input. A message too long to check stops it.
	if errors.Is(err, relay.ErrTooLong) {
		in.session.stop(in, err)
	}
	l.hungUp = true
	_ = in.input.Close()
}

func (l *live) reporter() *reporter { return l.current.Load().session.reporter }

// Withheld implements relay.Reporter.
func (l *live) Withheld(tool string, why relay.Reason) { l.reporter().Withheld(tool, why) }

// Calling implements relay.Reporter.
func (l *live) Calling(arguments string) { l.reporter().Calling(arguments) }

// Answered implements relay.Reporter.
func (l *live) Answered(reply relay.Reply) string {
	l.doors.look(reply.Response)
	l.roots.explain(l.reporter(), reply)
	return l.reporter().Answered(reply)
}

// Begin implements relay.Grants.
func (l *live) Begin(name, arguments string) (end func()) {
	release, leave := l.calls.begin(name, arguments), l.doors.begin()
	return func() {
		release()
		leave()
	}
}

// Roots implements relay.Grants.
func (l *live) Roots(uris []string) map[string]string {
	return l.roots.sift(l.current.Load().session, uris)
}

// Refresh implements relay.Grants.
func (l *live) Refresh() { l.catchUp(true) }

// Unavailable implements relay.Grants.
func (l *live) Unavailable() string {
	if !l.withdrawing.Load() {
		return ""
	}
	return "belljar must restart this server, as the user has revoked a grant. Call again once its other calls have ended."
}
