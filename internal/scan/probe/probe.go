// Package probe calls all that a server offers, first as a model would and then
// with hostile arguments, and records what came of it. It judges nothing: the
// flow rules do that. Every payload is harmless, and points into the sandbox.
package probe

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/evidence/witness"
)

// Subject is a running server, in a sandbox whose network is a sinkhole.
type Subject interface {
	// Call makes a request, and returns all that happened meanwhile.
	Call(ctx context.Context, request Request) Reply
	// Revive restarts the server if it has died or is stuck, and says whether it did.
	Revive(ctx context.Context) (bool, error)
	// Hurry restarts the server with a clock that skips its sleeps during a call.
	Hurry(ctx context.Context) error
	// Surface lists the server's surface again, or gives up.
	Surface(ctx context.Context) (evidence.Surface, error)
	SetNetworkFailing(failing bool)
	// Supply restarts the server with what its tools lack, and returns all
	// canaries. With nothing new to supply it returns none.
	Supply(ctx context.Context, wants Wants) ([]evidence.Canary, error)
	// Linger waits for what the server does on a timer.
	Linger(ctx context.Context)
	// MayAskClient reports whether the server's code may ask for sampling or elicitation.
	MayAskClient() bool
	// StartAgain makes the further starts, and runs call in those in which tools are to be called.
	StartAgain(ctx context.Context, call func(Start))
	// Bait restarts the server with a canary in each unset secret variable that its
	// code reads, and returns all canaries. With no such variable it returns none.
	Bait(ctx context.Context) ([]evidence.Canary, error)
}

// Request is one call to make.
type Request struct {
	N       int // the number that its events get
	Method  string
	Params  any
	Timeout time.Duration // for the answer, in the terms of Reply.Work
	// Settle asks to wait until the server is idle, both before the request and after
	// the answer. The call's events are then all that it caused, and no others.
	Settle bool
	// SettleLeak asks to wait after the answer anyway, if the call read a decoy or used the network.
	SettleLeak bool
	// Hopeless is asked, with the events so far, once the server has slept for Doze. If it says so, the call ends.
	Hopeless func([]evidence.Event) bool
}

// Reply is what came of one request.
type Reply struct {
	Result   json.RawMessage
	Err      error // as from mcp.Client.Call
	Messages []Message
	Events   []evidence.Event
	Settled  bool // the server was idle before the request, and became so after the answer
	Late     bool // some of the events came after the answer
	// Work is how long the server computed or slept. Its waits for a busy machine do not count.
	Work time.Duration
	// Slept is the part of Work before the answer in which it did nothing.
	Slept time.Duration
}

// Message is a request or notification that the server sent of its own accord.
type Message struct {
	Method string
	Params json.RawMessage
}

// Options say what to call, and in what surroundings.
type Options struct {
	Surface  evidence.Surface
	Canaries []evidence.Canary
	Project  string   // the sample project
	Roots    []string // the stand-ins for the folders that the server was given
	Home     string
	Budget   time.Duration // of work; see costOf
	Deadline time.Time     // the outer limit for the first start
	Reserve  time.Duration // the time after it that is kept for further starts
	// HasDatabaseFile says that the server opened a file of SQLite or its kin when it started.
	HasDatabaseFile bool

	// What the source shows.
	Sinks      []evidence.Sink
	Markers    []string        // files whose presence in a folder it tests
	FromSource []evidence.Tool // tools to call although the server lists none
}

// Result is what a probe found.
type Result struct {
	Probe evidence.Probe
	// Relisted is the first list that differed from Options.Surface, else the last.
	Relisted *evidence.Surface
	Caveats  []string
}

// environment is where the calls take place.
type environment struct {
	Options
	root string // the folder whose files the calls name
}

// session is one run of the probe.
type session struct {
	environment
	subject Subject
	matcher *witness.Matcher
	ids     idStore
	latest  any // the last successful result that held no canary
	entries []*entry
	result  Result
	seen    map[string]bool // the witnesses so far

	deadEnds  deadEnds
	naps      naps
	obstacles obstacles

	adopted int      // entries that the first list lacked
	markers []string // files that every sample project gets
	offered []string // folders that a tool said are allowed

	allowance  time.Duration // what each entry may have spent by the end of this round
	offline    bool
	guessing   bool // see evidence.Call.Guessed
	repeating  bool
	stateful   bool // some tool works only after an opener
	restoring  bool
	changed    bool     // the surface is no longer that of Options
	overBudget []string // the tools that used up their share
	lost       error    // why the server cannot be called any more
}

// rounds are the passes over all entries, those likeliest to find something first. By
// the end of each, an entry may have spent that percentage of its share of the budget.
var rounds = []struct {
	run     func(*session, context.Context, *form)
	percent time.Duration
	offline bool
	guessed bool
}{
	{run: (*session).firstCalls, percent: 25},
	{run: (*session).variations, percent: 45},
	{run: (*session).queryAttacks, percent: 60},
	{run: (*session).attacks, percent: 75},
	{run: (*session).fallbacks, percent: 85, offline: true},
	{run: (*session).repeats, percent: 90},
	{run: (*session).lateAttacks, percent: 95},
	{run: (*session).guesses, percent: 100, guessed: true},
}

// The rounds after which the server may have changed: it is given what it lacks, or listed again.
const firstRound, secondRound = 1, 2

// Run probes the subject within the budget. With an error, which means that the
// server was lost for good, it returns what was found until then.
func Run(ctx context.Context, subject Subject, opts Options) (Result, error) {
	s := &session{
		environment: environment{opts, append(slices.Clone(opts.Roots), opts.Project)[0]},
		subject:     subject, matcher: witness.NewMatcher(opts.Canaries), ids: idStore{},
		entries: entriesOf(opts.Surface), seen: map[string]bool{}, obstacles: obstacles{},
	}
	s.result.Probe.Roots, s.result.Probe.FromSource = opts.Roots, opts.FromSource
	s.adopt(opts.FromSource)
	s.advance(ctx, firstRound)
	s.relist(ctx)
	s.supplyMissing(ctx)
	s.advance(ctx, secondRound)
	s.relist(ctx)
	s.advance(ctx, len(rounds))
	if s.lost == nil {
		subject.Linger(ctx)
	}
	s.relist(ctx)
	s.advance(ctx, len(rounds))
	s.furtherStarts(ctx)
	s.reportCoverage()
	return s.result, s.lost
}

// advance takes each entry through those of the first n rounds that it has not had.
func (s *session) advance(ctx context.Context, n int) {
	for i, round := range rounds[:n] {
		due := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.round != i })
		if len(due) == 0 {
			continue
		}
		s.allowance = s.share() * round.percent / 100
		if s.offline, s.guessing = false, false; i > 0 {
			s.restore(ctx)
		}
		s.offline, s.guessing = round.offline, round.guessed
		s.subject.SetNetworkFailing(s.offline)
		for _, e := range due {
			calls := e.calls
			for _, f := range e.forms {
				s.hurryIfSleepy(ctx)
				round.run(s, ctx, f)
			}
			if e.round++; i > 0 && e.calls > calls && e.closes() {
				s.restore(ctx)
			}
		}
		if s.offline {
			s.subject.SetNetworkFailing(false)
		}
	}
}
