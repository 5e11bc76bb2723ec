package run

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/evidence/witness"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/secret"
)

const (
	// maxReported bounds the distinct denials that one run reports.
	maxReported = 200
	// maxNoted bounds the denials that are named in the note on one reply.
	maxNoted = 3
	// noteWindow is how long after a denial a tool error may be due to it.
	noteWindow = time.Minute
)

// reporter explains denials: on stderr, in the log, and to the agent.
type reporter struct {
	*session
	process   sandbox.Process // these three are nil for a remote server
	view      *view
	remounter *remounter
	named     atomic.Pointer[[]string]

	mu       sync.Mutex
	reported map[string]denial.Kind
	counts   map[denial.Kind]int
	recent   []denial.Entry // not yet noted on a reply
	notes
	matcher *witness.Matcher
}

// observe receives the sandbox's events.
func (r *reporter) observe(e evidence.Event) {
	if e.Kind != evidence.EventDenied {
		return
	}
	if path := cmp.Or(e.Real, e.Path); path != "" {
		r.refused(path, filerule.Reason(e.Detail), e.Dir)
		return
	}
	host := cmp.Or(e.Host, e.Addr)
	entry := denial.Entry{Kind: denial.Host, Subject: host, Reason: e.Detail}
	if e.Port != 0 {
		entry.Subject = net.JoinHostPort(hostlist.Spell(host, 0), strconv.Itoa(e.Port))
	}
	// For a name that leads to a private address, it is the address that must be named.
	if pattern := hostlist.Spell(cmp.Or(e.Addr, e.Host), e.Port); e.Proto != "udp" && hostlist.Check(pattern) == nil && !strings.Contains(pattern, "*") {
		entry.Remedy = r.remedy("--allow-host", pattern)
	}
	r.deny(entry)
}

// Withheld implements relay.Reporter.
func (r *reporter) Withheld(tool string, why relay.Reason) {
	entry := denial.Entry{Kind: denial.Tool, Subject: tool, Reason: string(why), Remedy: r.repinCommand()}
	if why == relay.Denied || why == relay.Unasked || why == relay.Unconfirmed {
		entry.Remedy = r.remedy("--tool", tool)
	}
	r.deny(entry)
}

// Calling implements relay.Reporter.
func (r *reporter) Calling(arguments string) {
	if r.view != nil {
		r.view.refreshCopies()
	}
	if r.process != nil {
		named := r.pathsIn(gjson.Parse(arguments), 3)
		r.named.Store(&named)
		r.process.BeginCall(throwaway(named))
		r.remounter.catchUp()
	}
}

func (r *reporter) notice(subject, text string) {
	r.deny(denial.Entry{Kind: denial.Notice, Subject: subject, Reason: text})
}

// deny logs a denial, and holds it against the calls that are under way.
func (r *reporter) deny(e denial.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e = r.completed(e); e.Kind == denial.Host || e.Kind == denial.File || e.Kind == denial.Request {
		r.journal.denied(e.Subject)
		r.recent = append(slices.DeleteFunc(r.recent, func(old denial.Entry) bool { return old.Subject == e.Subject }), e)
		r.recent = r.recent[max(0, len(r.recent)-maxNoted):]
	}
	r.log(e)
}

// denyApart logs a denial that no call has caused.
func (r *reporter) denyApart(e denial.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log(r.completed(e))
}

// completed makes an entry fit for the log. The caller holds r.mu.
func (r *reporter) completed(e denial.Entry) denial.Entry {
	e = r.underCeiling(e)
	e.Time, e.Server, e.Project = time.Now().UTC(), r.name, r.Policy.Root()
	if shown := r.withoutSecrets(e.Subject); shown != e.Subject {
		e.Subject, e.Remedy, e.WriteRemedy = shown, "", ""
	}
	return e
}

// log writes an entry to stderr and the log, once. The caller holds r.mu.
func (r *reporter) log(e denial.Entry) {
	// Each kind has its own limit, so that a flood of look-ups hides nothing else.
	if r.reported[e.What()] != "" || r.counts[e.Kind] > maxReported {
		return
	}
	r.reported[e.What()] = e.Kind
	if r.counts[e.Kind]++; r.counts[e.Kind] > maxReported {
		e = denial.Entry{Time: e.Time, Server: e.Server, Kind: denial.Notice, Subject: "too many denials", Reason: "further ones of kind " + string(e.Kind) + " are enforced, but not reported"}
	}
	text := escape.Line(e.Server + ": " + e.What())
	for _, line := range e.Advice() {
		text += "\n  " + escape.Line(line)
	}
	r.say("%s", text)
	if err := denial.Append(e); err != nil && r.reported[""] == "" {
		r.reported[""] = denial.Notice
		r.say("cannot write the log: %s", escape.Line(err.Error()))
	}
}

// withoutSecrets keeps a real secret, which a server may have put in a host's name, out of the log.
func (r *reporter) withoutSecrets(subject string) string {
	plain := func(value string) bool {
		return len(value) >= 6 && strings.Contains(strings.ToLower(subject), strings.ToLower(value))
	}
	if slices.ContainsFunc(r.secrets(), plain) || r.holdsSecret(subject) {
		return "a name that holds one of its secrets"
	}
	return clip.Head(secret.Mask(subject), 300)
}

// holdsSecret finds one of the server's secrets, also where it is encoded. The caller holds r.mu.
func (r *reporter) holdsSecret(text string) bool {
	if r.matcher == nil {
		var canaries []evidence.Canary
		for _, value := range r.secrets() {
			canaries = append(canaries, evidence.Canary{Value: value})
		}
		r.matcher = witness.NewMatcher(canaries)
	}
	return len(r.matcher.Find([]byte(text))) > 0
}
