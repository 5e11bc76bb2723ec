package run

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

const (
	// maxNamed bounds the hosts that one call is granted, and maxNesting how deep they may lie in its arguments.
	maxNamed   = 256
	maxNesting = 6
)

// callHosts tells the gateway which hosts the server may reach: its policy's, and those of the calls under way.
type callHosts struct {
	mu      sync.Mutex
	process sandbox.Process // nil for a remote server
	lasting gateway.Hosts
	tools   []string
	private bool // the server holds files or secrets
	open    map[*namedCall]bool
}

type namedCall struct {
	tool  string
	hosts []string
}

// holdsPrivate reports whether the server has anything of the user's that it could send away.
func (s *session) holdsPrivate() bool {
	return s.Policy.HoldsFiles() || len(s.target.Volumes()) > 0 || len(s.secrets()) > 0
}

func (c *callHosts) attach(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.process, c.open = s.reporter.process, map[*namedCall]bool{}
	c.lasting = gateway.Hosts{Allow: s.Policy.Hosts.Values(), Except: s.Policy.Except.Values()}
	c.tools, c.private = s.Policy.ByCall.Values(), s.holdsPrivate()
}

// change applies a new policy to the running server. While that still
// holds something that was revoked, it is given no new way to send it.
func (c *callHosts) change(s *session, onlyNarrow bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.lasting
	c.lasting = gateway.Hosts{Allow: s.Policy.Hosts.Values(), Except: s.Policy.Except.Values()}
	if onlyNarrow {
		isNew := func(host string) bool { return !slices.Contains(old.Allow, host) }
		c.lasting.Allow = slices.DeleteFunc(c.lasting.Allow, isNew)
		c.lasting.Except = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Except, c.lasting.Except))))
	}
	c.tools, c.private = s.Policy.ByCall.Values(), c.private || s.holdsPrivate()
	if len(c.open) == 0 && slices.Equal(old.Allow, c.lasting.Allow) && slices.Equal(old.Except, c.lasting.Except) {
		return nil
	}
	return c.tellGateway()
}

func (c *callHosts) begin(tool, arguments string) (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := &namedCall{tool: tool}
	if slices.Contains(c.tools, tool) {
		call.hosts = hostsIn(gjson.Parse(arguments), false, maxNesting)
	}
	if len(call.hosts) == 0 {
		return func() {}
	}
	// Where the gateway cannot listen, the server finds the port closed and the call fails.
	c.open[call] = true
	_ = c.tellGateway()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.open, call)
		_ = c.tellGateway()
	}
}

func (c *callHosts) tellGateway() error {
	if c.process == nil {
		return nil
	}
	hosts := c.lasting
	for call := range c.open {
		if slices.Contains(c.tools, call.tool) {
			hosts.ByCall = append(hosts.ByCall, call.hosts...)
		}
	}
	if len(hosts.ByCall) > 0 && !c.private {
		hosts.ByCall = append(hosts.ByCall, hostlist.Any) // for redirects, and for what a page loads
	}
	return c.process.SetHosts(hosts)
}

// hostsIn returns the public hosts that a call's arguments name. A URL in the middle of a text names none.
func hostsIn(v gjson.Result, isAddress bool, depth int) (hosts []string) {
	if v.Type == gjson.JSON && depth > 0 {
		for key, item := range v.ForEach {
			named := words.Split(key.Str).Holds(catalog.Words("meanings", "address")...)
			if hosts = append(hosts, hostsIn(item, named || isAddress && v.IsArray(), depth-1)...); len(hosts) >= maxNamed {
				return hosts[:maxNamed]
			}
		}
		return hosts
	}
	for word := range strings.FieldsSeq(v.Str) {
		scheme, _, isURL := strings.Cut(word, "://")
		isURL = isURL && !strings.ContainsAny(scheme, "/?.")
		if isURL || isAddress && len(hosts) == 0 && word == strings.TrimSpace(v.Str) {
			hosts = append(hosts, hostlist.OfURL(strings.TrimRight(word, ",;"))...)
		}
		if !isAddress || len(hosts) >= maxNamed {
			break
		}
	}
	return hosts
}
