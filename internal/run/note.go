package run

import (
	"maps"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/escape"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
)

const notePrefix = "Note from belljar, which confines this server: "

// Answered implements relay.Reporter. Servers often swallow an error and report
// success, so the denials behind any reply are noted on it.
func (r *reporter) Answered(reply relay.Reply) string {
	if r.process == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.withPending("")
	}
	r.process.Sync()
	r.explainNeeds(reply)
	r.explainSignIn(reply)
	if r.view.judge != nil {
		r.explainUnseen(reply)
	} else if reply.Failed {
		r.explainFiles([]byte(reply.Arguments), []byte(reply.Response))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var causes []string
	var kept []denial.Entry
	for _, e := range r.recent {
		switch {
		case e.Reason == stateReason:
			causes = append(causes, escape.Line(e.What()))
		case time.Since(e.Time) >= noteWindow:
		case reply.Failed && e.Time.Before(reply.Began):
			// What a server was denied as it started can make a later call fail, but need not have.
			causes = append(causes, escape.Line(e.What())+" (before this call, which may have failed for another reason)")
		case reply.Failed || r.bearsOnSuccess(e, reply):
			causes = append(causes, escape.Line(e.What()))
		default:
			kept = append(kept, e)
		}
	}
	if r.recent = kept; len(causes) == 0 {
		return r.withPending("")
	}
	return r.withPending(notePrefix + "it " + strings.Join(causes, "; and it ") +
		". Only the user can allow that; 'belljar log' shows how.")
}

// forgetHosts follows a change of policy. A host that was denied may now be allowed, and
// must not be blamed for a later error; one that is revoked again must be logged again.
func (r *reporter) forgetHosts() {
	r.mu.Lock()
	defer r.mu.Unlock()
	live := func(kind denial.Kind) bool { return kind == denial.Host || kind == denial.Request }
	r.recent = slices.DeleteFunc(r.recent, func(e denial.Entry) bool { return live(e.Kind) })
	maps.DeleteFunc(r.reported, func(_ string, kind denial.Kind) bool { return live(kind) })
}
