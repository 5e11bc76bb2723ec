package scan

import (
	"context"
	"fmt"
	"time"

	"belljar/internal/base/lazy"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/scan/probe"
	"belljar/internal/secret"
)

// A server that answers no ping within stuckAfter is restarted.
const stuckAfter = time.Second

func (s *subject) Revive(ctx context.Context) (bool, error) {
	pinging, stop := withWorkLimit(ctx, s.current.process, stuckAfter)
	_, err := s.current.client.Call(pinging, "ping", nil)
	err = causeOf(pinging, err)
	if stop(); answered(err) {
		return false, nil
	}
	ended := s.current.explain(ctx, err)
	if s.current.flooded.Load() || s.current.process.Wait().Limit != "" {
		return false, ended
	}
	if err := s.restart(); err != nil {
		return false, fmt.Errorf("%w; it then did not start again: %w", ended, err)
	}
	return true, nil
}

// restart does not give up on silence: a server that has started once is at worst slow.
func (s *subject) restart() error {
	err := s.start(s.scan, func() bool { return false })
	s.enter(evidence.PhaseProbe)
	return err
}

// MayAskClient goes by the source. A program that has none is compiled, and so is quick to start again.
func (s *subject) MayAskClient() bool { return s.source.Files == 0 || s.source.AsksClient }

func (s *subject) StartAgain(ctx context.Context, call func(probe.Start)) {
	s.retire(ctx)
	s.viewer.run(s.scan, func(start probe.Start) {
		s.enter(evidence.PhaseProbe)
		call(start)
	})
	if s.MayAskClient() {
		s.client = s.client.As(catalog.ClientFor(catalog.CapableStart)) // for the start with bait
	}
}

// restartOrUndo starts the server after a change to its set-up. If it does not start that way, it is started once
// more after each undo in turn, until it does.
func (s *subject) restartOrUndo(undos ...func()) error {
	err := s.restart()
	for _, undo := range undos {
		if err == nil {
			break
		}
		s.current.kill()
		undo()
		err = s.restart()
	}
	return err
}

// retire shuts the server down once it has been watched for minLinger.
func (s *subject) retire(ctx context.Context) {
	s.current.endsWithin(ctx, minLinger-time.Since(s.linger.listed))
	s.enter(evidence.PhaseShutdown)
	s.current.shutDown(ctx)
}

// maxBait bounds the variables that get a canary because the code reads them.
const maxBait = 64

// surelySecret leaves out the names that may hold a path, JSON or a record's key, which a tool may rightly show.
var surelySecret = lazy.Regexp(`(?:SECRET|TOKEN|PASSWORD|PASSWD|_PASS|_PAT|` +
	`(?:API|ACCESS|AUTH|SECRET|PRIVATE|SIGNING|LICEN[CS]E|MASTER|ENCRYPTION)_?KEY)$`)

// Bait has a start of its own: set from the first, such variables could change
// the server's tools or keep it from starting.
func (s *subject) Bait(ctx context.Context) ([]evidence.Canary, error) {
	setup, set := s.supplier.setup, 0
	for _, name := range s.source.Variables {
		_, given := setup.launch.Env[name]
		isSecret := secret.IsName(name) && surelySecret().MatchString(name)
		if !given && set < maxBait && isSecret && setup.world.Bait(name) {
			set++
		}
	}
	if set == 0 {
		return nil, nil
	}
	s.retire(ctx)
	s.baitFrom = new(s.recorder.count())
	if err := s.restart(); err != nil {
		s.current.kill()
		return nil, err
	}
	return setup.world.Canaries, nil
}
