package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"belljar/internal/agents"
	"belljar/internal/approval/ceiling"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/pending"
	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
	"belljar/internal/run/tokenproxy"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/target"
)

// session is one run of one server.
type session struct {
	Options
	target   target.Target
	name     string
	dir      string // the folder that the agent starts it in
	project  string // the same, or the project of a team policy
	home     string // the user's
	machine  *agents.Machine
	digest   string // of the code, where that is pinned
	rules    relay.Rules
	record   pending.Record // of what the pin withholds
	reporter *reporter
	account  account           // of what it touches
	edits    []setting         // of its entry, that were not granted
	proxy    *tokenproxy.Proxy // nil unless it has a bound secret or a limited host
	direct   bool              // the server gets this process's own stdin and stdout, with no relay
	stopped  atomic.Pointer[error]

	ceiling   ceiling.Ceiling
	forbidden []string // the grants that the ceiling took out of its policy
}

func newSession(t target.Target, opts Options) (*session, error) {
	if t.Err != nil {
		return nil, t.Err
	}
	if err := opts.Policy.Check(); err != nil {
		return nil, err
	}
	project, err := filepath.Abs(t.Dir)
	if err != nil {
		return nil, fmt.Errorf("finding the working folder: %w", err)
	}
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) || home == "/" {
		home = fallbackHome
	}
	s := &session{
		Options: opts, target: t, name: cmp.Or(opts.Policy.Name, t.Name),
		dir: fileio.Real(project), project: cmp.Or(opts.Policy.Root(), fileio.Real(project)),
		home: filepath.Clean(home), machine: agents.ThisMachine(),
		rules: relay.Rules{Deny: opts.Policy.Deny.Values(), Confirm: opts.Policy.Confirm.Values()},
	}
	s.machine.Dir = s.dir
	s.rules.Skip = skippedChecks(opts.Policy)
	s.journal = cmp.Or(s.journal, newJournal())
	s.reporter = &reporter{session: s, reported: map[string]denial.Kind{}, counts: map[denial.Kind]int{}}
	s.reporter.notes = notes{told: map[string]bool{}, repeats: map[string]repeat{}}
	if err := s.applyCeiling(); err != nil {
		return nil, err
	}
	if s.hook != nil {
		return s, s.enterHook()
	}
	if s.Agent != nil {
		return s, s.pinCode(lock.Artifact{Name: s.Policy.Package, Version: s.Policy.Release, Digest: s.Policy.Digest})
	}
	return s, s.applyPins()
}

func (s *session) start(ctx context.Context) (server, error) {
	defer initcmd.DropEarly() // a remote server and other walls have no use for it
	if err := s.checkStored(); err != nil {
		return nil, err
	}
	if s.target.Traits().Remote {
		return s.bridge()
	}
	return s.startLocal(ctx)
}

func (s *session) expand(path string) string { return policy.Expand(path, s.project, s.home) }

// say tells the user something on stderr. The text must be safe to show.
func (s *session) say(format string, args ...any) {
	var to io.Writer = os.Stderr
	if s.Agent != nil {
		to = &s.Agent.held
	} else if s.hook != nil {
		to = s.hook
	}
	fmt.Fprintf(to, "belljar: "+format+"\n", args...)
}

// sayText is say for a line that quotes others.
func (s *session) sayText(line string) { s.say("%s", escape.Line(line)) }
