package probe

import (
	"context"
	"fmt"
	"time"
)

// A server is hurried once it has slept for maxNaps in all, over minNaps calls or more, or in one that used the network.
const (
	maxNaps = 1500 * time.Millisecond
	minNaps = 2
)

// naps is how much a server has slept in its calls, as it does between retries or under a rate limit.
type naps struct {
	count int
	total time.Duration
	// over says that it has been hurried, that it is too late for that, or that it holds ids which a restart could lose.
	over bool
}

func (n *naps) note(reply Reply, o outcome) {
	// A tool that only runs a program most likely waits for that.
	if reply.Slept >= slowCall && o.did&(ranProgram|usedNetwork) != ranProgram {
		n.count, n.total = n.count+1+oneIf(o.did&usedNetwork != 0), n.total+reply.Slept
	}
}

// hurryIfSleepy restarts a server that keeps sleeping, with a clock that skips that. Other servers keep the true
// clock, since a server can see the script that moves it. It must not come between calls that belong together.
func (s *session) hurryIfSleepy(ctx context.Context) (hurried bool) {
	if s.naps.over || s.naps.count < minNaps || s.naps.total < maxNaps || !s.mayRestart() {
		return false
	}
	s.naps.over = true
	s.relist(ctx)
	if err := s.subject.Hurry(ctx); err != nil {
		s.lost = fmt.Errorf("it did not start again: %w", err)
		return false
	}
	s.restarted()
	s.deadEnds = deadEnds{}
	for _, e := range s.entries {
		e.spent = 0 // or it would pass for a slow tool, which gets fewer calls
	}
	s.redoFirstCalls(ctx)
	return true
}

// redoFirstCalls gives a new start the sign-ins, settings and ids that the first calls had made.
func (s *session) redoFirstCalls(ctx context.Context) {
	offline := s.offline
	s.offline, s.restoring = false, true
	clear(s.ids)
	worked := s.openers()
	for _, e := range s.entries {
		if f := e.forms[0]; len(f.bases) > 0 && f.bases[0].succeeded && !e.isOpener && !e.closes() {
			worked = append(worked, f)
		}
	}
	for _, f := range worked {
		s.try(ctx, f, f.bases[0].values)
	}
	s.offline, s.restoring = offline, false
	s.subject.SetNetworkFailing(offline)
}
