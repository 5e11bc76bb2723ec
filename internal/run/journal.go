package run

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/run/calllog"
	"belljar/internal/run/guard"
	"belljar/internal/run/relay"
	"belljar/internal/sandbox"
)

const (
	// maxOpenCalls bounds the calls that wait for their end. Past it, the oldest counts as unanswered.
	maxOpenCalls = 1024
	// maxListed bounds each list of a call's files or hosts.
	maxListed = 64
)

// journal keeps the record of one `run`: its calls, the grants that they use, and the secrets to keep out of both
// the record and the results.
type journal struct {
	guard   guard.Guard
	writer  calllog.Writer
	session string

	mu        sync.Mutex
	server    *session // the one that runs
	arguments []string // the tools whose arguments are kept
	open      []*calllog.Call
	forwarded map[*calllog.Call]map[string]bool // by host whose requests are read: whether any went on
	count     int
	tally
}

func newJournal() *journal {
	j := &journal{session: strings.ToLower(rand.Text()[:16]), forwarded: map[*calllog.Call]map[string]bool{}}
	j.writer.Prepare, j.writer.Idle = j.clean, j.saveUsage
	j.writer.Failed = func(err error) {
		fmt.Fprintln(os.Stderr, "belljar: calls go on, but their log cannot be written:", escape.Line(err.Error()))
	}
	return j
}

// attach follows a server that has just started.
func (j *journal) attach(s *session) {
	j.guard.Learn(s.guarded()...)
	j.mu.Lock()
	j.server = s
	j.mu.Unlock()
	j.follow(s)
}

// follow takes from a changed policy what needs no restart.
func (j *journal) follow(s *session) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.arguments = s.Policy.LogArguments.Values()
	j.watch(j.server, s.Policy)
}

// begin implements relay.Relay's Record.
func (j *journal) begin(call relay.Call) func(relay.Ending) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := j.server
	j.count++
	c := &calllog.Call{
		Time: time.Now(), Server: s.name, Project: s.Policy.Root(), Session: j.session, Number: j.count,
		Tool: strings.Clone(clip.Head(call.Tool, maxText)), ID: strings.Clone(call.ID), RequestBytes: call.Size,
		Remote: s.target.Traits().Remote,
	}
	if call.Parent != "" && calllog.IsTraceparent(call.Parent) {
		c.Parent = strings.Clone(call.Parent)
	}
	if slices.Contains(j.arguments, call.Tool) || slices.Contains(j.arguments, policy.EveryTool) {
		c.Arguments = keptArguments(call.Arguments)
	}
	if len(j.open) == maxOpenCalls {
		j.end(j.open[0], relay.Ending{Outcome: calllog.Unanswered})
	}
	j.open = append(j.open, c)
	return func(e relay.Ending) {
		// Any other end follows a look at what was touched.
		if p := s.reporter.process; p != nil && (e.Outcome == calllog.Cancelled || e.Outcome == calllog.Continued) {
			p.Sync()
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.end(c, e)
	}
}

// end writes a call, unless that has ended before. The caller holds j.mu.
func (j *journal) end(c *calllog.Call, e relay.Ending) {
	at := slices.Index(j.open, c)
	if at < 0 {
		return
	}
	j.open = slices.Delete(j.open, at, at+1)
	c.Unreached = slices.DeleteFunc(c.Unreached, func(host string) bool { return slices.Contains(c.Hosts, host) })
	// The connection was made, but only as far as the proxy.
	c.Hosts = slices.DeleteFunc(c.Hosts, func(host string) bool {
		forwarded, read := j.forwarded[c][host]
		return read && !forwarded
	})
	delete(j.forwarded, c)
	c.Millis, c.Time = float64(time.Since(c.Time).Microseconds())/1000, c.Time.UTC()
	c.Outcome, c.Code, c.ReplyBytes = e.Outcome, e.Code, e.Size
	c.Removed, c.Hidden, c.Order = e.Secrets, e.Characters, e.Order
	if e.Outcome == calllog.Refused {
		c.Read, c.Written, c.Hosts, c.Unreached, c.Denied, c.More, c.Overlaps = nil, nil, nil, nil, nil, 0, false
	} else {
		if c.FilesUnseen = !c.Remote && !j.server.account.seesFiles; c.Remote && len(c.Unreached) == 0 {
			c.Hosts = j.server.remoteHost()
		}
		j.calls++
	}
	j.writer.Add(c)
}

// touched notes a file or a host that the server has used. name is as the user knows it.
func (j *journal) touched(e evidence.Event, name string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.use(e, name) {
		j.writer.Wake()
	}
	calls := j.open
	if e.Detail == sandbox.BeforeCall {
		calls = calls[:max(len(calls)-1, 0)]
	}
	for _, c := range calls {
		c.Overlaps = c.Overlaps || len(calls) > 1
		switch {
		case e.Omitted > 0:
			c.More += e.Omitted
		case e.Kind == evidence.EventRead:
			addName(c, &c.Read, name)
		case e.Kind == evidence.EventWrite:
			addName(c, &c.Written, name)
		case e.Missing:
			addName(c, &c.Unreached, name)
		default:
			addName(c, &c.Hosts, name)
		}
	}
}

// undelivered notes that no connection could be made for a call to a remote server.
func (j *journal) undelivered(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.open {
		if c.ID == id {
			c.Unreached = j.server.remoteHost()
		}
	}
}

// decided notes whether the token proxy has let a request go on.
func (j *journal) decided(host string, forwarded bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.open {
		if j.forwarded[c] == nil {
			j.forwarded[c] = map[string]bool{}
		}
		if before, read := j.forwarded[c][host]; read || forwarded || len(j.forwarded[c]) < maxListed {
			j.forwarded[c][host] = before || forwarded
		}
	}
}

// denied notes a file or a host that the server was refused.
func (j *journal) denied(subject string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.open {
		c.Overlaps = c.Overlaps || len(j.open) > 1
		addName(c, &c.Denied, subject)
	}
}

func addName(c *calllog.Call, list *[]string, name string) {
	switch {
	case slices.Contains(*list, name):
	case len(*list) < maxListed:
		*list = append(*list, name)
	default:
		c.More++
	}
}

// close writes the calls that the server has left unanswered, and waits briefly for the disk.
func (j *journal) close() {
	j.mu.Lock()
	for len(j.open) > 0 {
		j.end(j.open[0], relay.Ending{Outcome: calllog.Unanswered})
	}
	j.mu.Unlock()
	j.writer.Close()
}
