// Package run starts a server for real, with only what its policy grants.
package run

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"golang.org/x/term"

	"belljar/internal/approval/policy"
	"belljar/internal/target"
)

// Options say how a server is confined.
type Options struct {
	Policy  policy.Policy
	Lock    string // the lock file that pins it, in place of the policy's
	Sandbox string // the wall; empty for the best that works
	Offline bool   // never download

	// Load reads the policy again when its file changes. Target gives the target under
	// a policy, on whose variables a wrapper in the command may depend. Both may be nil.
	Load   func() (policy.Policy, error)
	Target func(policy.Policy) (target.Target, error)

	// Vault has filled in the stored secrets for Target. It may be nil.
	Vault *Vault

	// Agent is set where the target is a coding agent. Its grants are part of the policy.
	Agent *Agent

	hook       *hookRun          // set where the command is a hook
	journal    *journal          // is made with the first session, and outlasts restarts
	lateValues map[string]string // of variables that were allowed after the agent started this process
}

// server is a started target, local or remote.
type server interface {
	// pipes returns its input and output, or nil where it uses the terminal itself.
	pipes() (io.WriteCloser, io.Reader)
	signal(os.Signal)
	kill()
	// wait returns its exit status once it has ended.
	wait() int
}

// Run confines a server between this process's standard streams, and returns
// its exit status. With an error, nothing of the target was started, or it was stopped.
func Run(ctx context.Context, t target.Target, opts Options) (int, error) {
	s, err := sessionFor(t, opts)
	if err != nil {
		return 0, err
	}
	// An interactive command keeps its terminal, unless there are tools to withhold.
	s.direct = !s.rules.Any() && term.IsTerminal(int(os.Stdin.Fd()))
	if s.Agent != nil {
		end, err := s.Agent.open(s)
		if err != nil {
			return 0, err
		}
		defer end()
		s.direct, s.lateValues = true, s.Agent.variables
	}

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedSignals...)
	defer signal.Stop(signals)
	srv, err := s.start(ctx)
	if err != nil {
		return 0, err
	}
	l := newLive(ctx, s, opts.Policy)
	l.adopt(s, srv)
	go func() {
		for sig := range signals {
			l.current.Load().signal(sig)
		}
	}()
	return l.serve()
}

// stop ends a server that can no longer be confined as promised.
func (s *session) stop(srv server, why error) {
	why = errors.New("stopped " + s.name + ": " + why.Error())
	s.stopped.CompareAndSwap(nil, &why)
	srv.kill()
}
