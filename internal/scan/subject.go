package scan

import (
	"context"
	"errors"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/scan/probe"
)

// relistLimit is for a list that the server has given before.
const relistLimit = 5 * time.Second

// subject is the running server as the probe sees it. It implements probe.Subject.
type subject struct {
	*server
	supplier *supplier
	source   *evidence.Source
	inbox    *inbox
	linger   *linger
	viewer   *viewer
	settler  settler
	scan     context.Context // ends any sandbox that is started anew

	supplied   bool      // it was started again with what its tools asked for
	firstEvent int       // of the probe
	baitFrom   *int      // the first event of the start with bait canaries
	idle       *instance // the current one, if it became idle after the last request
}

// Call does not count a call as settled if it waited only after it, as its events may stem from an earlier one.
func (s *subject) Call(ctx context.Context, request probe.Request) (reply probe.Reply) {
	idleBefore := request.Settle && (s.idle == s.current || s.settler.wait(ctx, s.current.process))
	s.idle = nil

	s.recorder.enter(evidence.PhaseProbe, request.N)
	from := s.recorder.count()
	calling, stop := withWorkUntil(ctx, s.current.process, func(c *workClock) bool {
		reply.Slept = c.slept
		return c.now() >= request.Timeout || c.asleep >= probe.Doze && request.Hopeless(s.recorder.since(from))
	})
	skipping := s.skipSleeps(calling)
	reply.Result, reply.Err = s.current.client.Call(calling, request.Method, request.Params)
	reply.Work = stop()
	skipping()
	early := s.recorder.since(from)
	if answered(reply.Err) && (request.Settle || request.SettleLeak && probe.CouldLeak(early)) {
		if s.settler.wait(ctx, s.current.process) {
			s.idle, reply.Settled, reply.Work = s.current, idleBefore, reply.Work+s.settler.waited
		}
	}
	s.enter(evidence.PhaseProbe)
	reply.Events, reply.Messages = s.recorder.since(from), s.inbox.take()
	reply.Late = len(reply.Events) > len(early)
	return reply
}

func answered(err error) bool {
	_, refused := errors.AsType[*mcp.RPCError](err)
	return err == nil || refused
}

func (s *subject) Linger(ctx context.Context) { s.linger.wait(ctx) }

func (s *subject) Surface(ctx context.Context) (evidence.Surface, error) {
	s.idle = nil
	listing, stop := withWorkLimit(ctx, s.current.process, relistLimit)
	defer stop()
	surface, err := s.current.client.Surface(listing)
	switch {
	case err != nil || s.baitFrom != nil:
	case s.supplied:
		s.viewer.add(evidence.WithSettings, "", surface)
		s.supplied = false
	default:
		s.viewer.add(evidence.AfterCalls, "", surface)
	}
	return surface, err
}

func (s *subject) SetNetworkFailing(failing bool) {
	s.current.process.SetNetworkFailing(failing)
}
