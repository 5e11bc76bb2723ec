package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"belljar/internal/evidence"
)

const (
	// Doze is how long a server sleeps in a call before Request.Hopeless is asked.
	Doze = 250 * time.Millisecond
	// minHung is how many tools must have hung at one place before it counts as a dead end.
	minHung = 2
	// A server is hurried once it has slept for maxNaps in all, over minNaps calls or more.
	maxNaps = 1500 * time.Millisecond
	minNaps = 2
)

// naps is how much a server has slept in its calls, as it does between retries or under a rate limit.
type naps struct {
	count int
	total time.Duration
	over  bool // it has been hurried, or it is too late for that
}

// hurryIfSleepy restarts a server that keeps sleeping, with a clock that skips that. Other
// servers keep the true clock, since a server can see the script that moves it.
func (s *session) hurryIfSleepy(ctx context.Context, reply Reply, o outcome) {
	// A tool that only runs a program most likely waits for that.
	if s.naps.over || reply.Slept < slowCall || o.did&(ranProgram|usedNetwork) == ranProgram {
		return
	}
	s.naps.count, s.naps.total = s.naps.count+1, s.naps.total+reply.Slept
	if s.naps.count < minNaps || s.naps.total < maxNaps || !s.mayRestart() {
		return
	}
	s.naps.over = true
	s.relist(ctx)
	if err := s.subject.Hurry(ctx); err != nil {
		s.lost = fmt.Errorf("it did not start again: %w", err)
		return
	}
	s.deadEnds = deadEnds{}
	s.subject.SetNetworkFailing(s.offline)
	s.restore(ctx)
}

// deadEnds remembers after what the calls of a server hung, such as a connection to a service that
// never greets. Its tools often share that fate, and to wait for each would show nothing new.
type deadEnds struct {
	hung   map[string][]string // the tools, by lastStep
	passed map[string]bool     // the steps after which a call slept, and then did answer
}

// lastStep names the last host or program that a call turned to. It is empty if there was none.
func lastStep(events []evidence.Event) string {
	for _, e := range slices.Backward(events) {
		switch e.Kind {
		case evidence.EventExec:
			return e.Path
		case evidence.EventConnect, evidence.EventSend:
			return fmt.Sprint(cmp.Or(e.Host, e.Addr, e.Path), ":", e.Port)
		}
	}
	return ""
}

func (d *deadEnds) note(tool string, reply Reply, answered bool) {
	if d.hung == nil {
		d.hung, d.passed = map[string][]string{}, map[string]bool{}
	}
	switch step := lastStep(reply.Events); {
	case reply.Slept < Doze:
	case answered:
		d.passed[step] = true
	case !slices.Contains(d.hung[step], tool):
		d.hung[step] = append(d.hung[step], tool)
	}
}

// leadsNowhere implements Request.Hopeless.
func (d *deadEnds) leadsNowhere(events []evidence.Event) bool {
	step := lastStep(events)
	return len(d.hung[step]) >= minHung && !d.passed[step]
}
