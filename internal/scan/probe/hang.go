package probe

import (
	"cmp"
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
)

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
	return step != "" && len(d.hung[step]) >= minHung && !d.passed[step]
}
