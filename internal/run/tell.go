package run

import (
	"slices"
	"strings"
	"time"

	"belljar/internal/base/escape"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
)

const (
	// maxTold bounds what tell reports in one run.
	maxTold = 64
	// maxRepeats is how many successful replies in a row name the same denied host.
	maxRepeats = 3
)

// notes is what the reporter keeps for replies to come. It is guarded by reporter.mu.
type notes struct {
	told    map[string]bool
	pending []string
	repeats map[string]repeat // by host
}

type repeat struct {
	count int
	last  time.Time
}

// tell reports something once that no call has caused: in the log, and with its remedy on the next reply.
func (r *reporter) tell(e denial.Entry) {
	r.mu.Lock()
	first := !r.told[e.What()] && len(r.told) < maxTold
	if first {
		r.told[e.What()] = true
	}
	r.mu.Unlock()
	if first {
		r.denyApart(e)
		r.noteOnNextReply(e, " This call may not have needed it.")
	}
}

// blame reports a denial that the call being answered has met, with its remedy on the reply.
func (r *reporter) blame(e denial.Entry) {
	r.deny(e)
	r.noteOnNextReply(e, "")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = slices.DeleteFunc(r.recent, func(old denial.Entry) bool { return old.Subject == e.Subject })
}

// noteOnNextReply keeps a note for withPending. The remark follows a denial, and not a mere notice.
func (r *reporter) noteOnNextReply(e denial.Entry, remark string) {
	e = r.underCeiling(e)
	text := e.What() + "."
	if e.Kind != denial.Notice {
		text += remark
	}
	if e.Remedy != "" {
		text += " Only the user can allow that: " + e.Remedy
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) < maxTold {
		r.pending = append(r.pending, notePrefix+escape.Line(text))
	}
}

// withPending adds what tell has kept to a reply's note. The caller holds r.mu.
func (r *reporter) withPending(note string) string {
	note = strings.TrimSpace(note + "\n" + strings.Join(r.pending, "\n"))
	r.pending = nil
	return note
}

// bearsOnSuccess reports whether a denial is worth noting on a reply that reports success.
// It must have come during the call. Telemetry is noted once, and other hosts that
// neither the call nor its reply names are noted less often after the first few times.
func (r *reporter) bearsOnSuccess(e denial.Entry, reply relay.Reply) bool {
	// git status takes that lock only if it can.
	if e.Time.Before(reply.Began) || strings.HasSuffix(e.Subject, "/index.lock") {
		return false
	}
	host, _, _ := strings.Cut(e.Subject, ":")
	if e.Kind != denial.Host || strings.Contains(reply.Arguments, host) || strings.Contains(reply.Response, host) {
		return true
	}
	seen, known := r.repeats[e.Subject]
	if known && r.isNoise(host) || seen.count >= maxRepeats && time.Since(seen.last) < noteWindow {
		return false
	}
	if known || len(r.repeats) < maxReported {
		r.repeats[e.Subject] = repeat{seen.count + 1, time.Now()}
		return true
	}
	return false
}

// isNoise reports whether a host is one that no tool's result depends on.
func (r *reporter) isNoise(host string) bool {
	except, _ := hostlist.Parse(r.Policy.Except.Values())
	return len(except.Ports(host)) > 0 || words.Split(host).Holds(catalog.Words("hosts", "analytics")...) ||
		catalog.Listed("hosts", "registries", host)
}
