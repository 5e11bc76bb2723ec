package probe

import (
	"slices"

	"belljar/internal/evidence"
)

// minSettled is how many plain calls of each tool are settled at least.
const minSettled = 3

// shouldSettle reports whether a call is worth the wait for the server to become idle. Hostile
// calls and mere repeats are the great majority, and are worth it only if the entry goes on after it has answered.
func (s *session) shouldSettle(e *entry, call evidence.Call) bool {
	// A new host takes longer to reach than the usual one, so its request may be the first that comes late.
	mayBeLate := e.worksLate || call.Attack == evidence.AttackHost
	return e.couldLeak && mayBeLate || call.Attack == "" && (!s.repeating || e.settled < minSettled)
}

// CouldLeak reports whether the events show a read of a decoy or use of the network.
func CouldLeak(events []evidence.Event) bool {
	return slices.ContainsFunc(events, func(e evidence.Event) bool {
		switch e.Kind {
		case evidence.EventDecoy, evidence.EventDNS, evidence.EventConnect, evidence.EventSend:
			return e.Proto != "unix"
		}
		return false
	})
}
