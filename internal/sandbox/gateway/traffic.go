package gateway

import (
	"slices"
	"sync"

	"belljar/internal/evidence"
)

// maxContacted bounds the hosts that are remembered until TakeTraffic.
const maxContacted = 1024

// traffic notes which hosts the sandbox sends to. The kernel copies most connections' data, so one that
// is kept open is asked how much has come in on it.
type traffic struct {
	mu        sync.Mutex
	open      map[*stream]*flow
	contacted []contact
}

type contact struct {
	to      destination
	reached bool
}

type flow struct {
	contact
	segments uint32
}

// follow notes a connection that is allowed. The caller calls what it returns before it closes that.
func (t *traffic) follow(c *stream, to destination) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[*stream]*flow{}
	}
	t.open[c] = &flow{contact: contact{to: to}}
	t.note(t.open[c].contact)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.look(c)
		delete(t.open, c)
	}
}

// reach notes that the far end has taken a connection that is followed.
func (t *traffic) reach(c *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open[c].reached = true
	t.note(t.open[c].contact)
}

func (t *traffic) look(c *stream) {
	if now, ok := segmentsFrom(c.TCPConn); ok && now != t.open[c].segments {
		t.open[c].segments = now
		t.note(t.open[c].contact)
	}
}

func (t *traffic) note(c contact) {
	if at := slices.IndexFunc(t.contacted, func(old contact) bool { return old.to == c.to }); at >= 0 {
		t.contacted[at].reached = t.contacted[at].reached || c.reached
	} else if len(t.contacted) < maxContacted {
		t.contacted = append(t.contacted, c)
	}
}

// TakeTraffic returns an EventSend, without Data, for each host that the
// sandbox has connected or sent to since the last time. It is Missing if no connection was made, or none yet.
func (g *Gateway) TakeTraffic() (events []evidence.Event) {
	t := &g.traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.open {
		t.look(c)
	}
	for _, c := range t.contacted {
		e := c.to.event(evidence.EventSend, "tcp")
		e.Missing = !c.reached
		events = append(events, e)
	}
	t.contacted = nil
	return events
}
