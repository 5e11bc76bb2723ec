package run

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"belljar/internal/acquire"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/walls"
	"belljar/internal/target"
)

// The exit statuses that agents tell apart in a hook. Any other is a failure, which stops nothing.
const (
	hookFailed = 1
	hookBlocks = 2
)

// maxEvent bounds how much of a hook's input is searched for its transcript. The rest is passed on all the same.
const maxEvent = 64 << 20

// HookFailure is the exit status for a hook that belljar could not start. A guard that did not run must not
// let a call or a prompt through. At any other event a block would do harm: at Stop, the agent could never stop.
func HookFailure(event string) int {
	if catalog.IsGate(event) {
		return hookBlocks
	}
	return hookFailed
}

// hookRun is what differs when the command is a hook.
type hookRun struct {
	stdin     *os.File
	guard     bool     // it decides whether something goes ahead
	argv      []string // its command
	event     map[string]json.RawMessage
	noProject string // the grant that came to nothing, since the agent was started in the home

	mu     sync.Mutex
	said   bytes.Buffer // belljar's own words; the reporter bounds them
	missed error        // names the first file of the user's that a guard has looked for in vain
}

func (h *hookRun) Write(text []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.said.Write(text)
}

// Hook confines a hook's command between this process's standard streams, and returns its exit status.
// The command is started as it is written, and nothing reads or changes what it prints.
func Hook(ctx context.Context, event string, argv []string, opts Options) (int, error) {
	opts.hook, opts.Policy = &hookRun{stdin: os.Stdin, guard: catalog.IsGate(event), argv: argv}, opts.Policy.Clone()
	wall, err := walls.Choose(ctx, opts.Sandbox)
	if err != nil {
		return 0, err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		fields, err := opts.hook.readEvent(ctx)
		if err != nil {
			return 0, err
		}
		grantTranscripts(&opts.Policy, fields)
		opts.hook.event = fields
	}
	grantPluginData(&opts.Policy)
	s, err := newSession(target.Target{Kind: target.Command, Name: "hook", Path: argv[0], Args: argv[1:]}, opts)
	if err != nil {
		return 0, err
	}
	if s.direct = true; !filepath.IsAbs(argv[0]) {
		argv = append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, argv...) // it is looked for on the sandbox's PATH
	}
	plan := &acquire.Plan{Command: argv, Env: []string{"PATH=" + toolchain.SystemPath}, Artifact: &evidence.Artifact{}}

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedSignals...)
	defer signal.Stop(signals)
	srv, err := s.startBehind(ctx, wall, plan)
	if err != nil {
		return 0, err
	}
	s.reportForbidden()
	go func() {
		for sig := range signals {
			srv.signal(sig)
		}
	}()
	code := srv.wait()
	if stopped := s.stopped.Load(); stopped != nil {
		return code, *stopped
	}
	// Agents go ahead after a guard's failure too.
	if code != hookBlocks && opts.hook.guard {
		if err := cmp.Or(s.reporter.hiddenFromGuard(), opts.hook.firstMissed()); err != nil {
			return 0, err
		}
	}
	// After a success or a block, stderr is the hook's answer to the agent. Its denials are in the log.
	if code != 0 && code != hookBlocks {
		opts.hook.mu.Lock()
		defer opts.hook.mu.Unlock()
		_, _ = opts.hook.said.WriteTo(os.Stderr)
	}
	return code, nil
}

// readEvent reads the JSON value at the start of stdin, and sets h.stdin to a pipe that gives all of stdin again.
func (h *hookRun) readEvent(ctx context.Context) (event map[string]json.RawMessage, err error) {
	inside, outside, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	h.stdin = inside
	read := make(chan map[string]json.RawMessage, 1)
	go func() {
		defer outside.Close()
		var taken bytes.Buffer
		var fields map[string]json.RawMessage
		_ = json.NewDecoder(io.TeeReader(io.LimitReader(os.Stdin, maxEvent), &taken)).Decode(&fields) // other input names no file
		read <- fields
		_, _ = io.Copy(outside, io.MultiReader(&taken, os.Stdin)) // a hook need not read it
	}()
	select {
	case event = <-read:
		return event, nil
	case <-ctx.Done():
		return nil, errors.New("the hook was stopped before its event had arrived")
	}
}

// grantTranscripts lets a hook read the conversation that its event is from, and no other.
func grantTranscripts(p *policy.Policy, event map[string]json.RawMessage) {
	for _, key := range []string{"transcript_path", "agent_transcript_path", "transcriptPath"} {
		var file string
		if json.Unmarshal(event[key], &file) == nil && filepath.IsAbs(file) && isTranscript(fileio.Real(file)) {
			_ = p.Grant("read", filepath.Clean(file))
		}
	}
}

// isTranscript keeps an event from naming any other file. A confined agent writes its events itself,
// and must learn nothing through a hook that it cannot read.
func isTranscript(file string) bool {
	info, err := os.Stat(file)
	inFolder := slices.ContainsFunc(catalog.Words("hooks", "transcripts"), func(name string) bool {
		return strings.Contains(filepath.ToSlash(file), "/"+name+"/")
	})
	isLog := filepath.Ext(file) == ".jsonl" || filepath.Base(filepath.Dir(file)) == "chats" || filepath.Base(filepath.Dir(file)) == "agent-transcripts"
	if err != nil || !info.Mode().IsRegular() || !inFolder || !isLog || shieldFor(file, 0) == masked {
		return false
	}
	if !hasConfinedAgent() {
		return true
	}
	limits, err := readOffLimits()
	return err == nil && paths.Within(file, limits.Shared...)
}

// grantPluginData lets a plugin's hook keep files in the folder that its agent has made for that.
func grantPluginData(p *policy.Policy) {
	for _, name := range catalog.Words("hooks", "data-variables") {
		dir := os.Getenv(name)
		if p.Env.Has(name) && filepath.IsAbs(dir) && strings.HasSuffix(filepath.ToSlash(filepath.Dir(filepath.Clean(dir))), "/plugins/data") {
			_ = p.Grant("write", filepath.Clean(dir)+"/")
		}
	}
}

// enterHook takes the project from the agent's word, since a hook starts wherever the agent's shell has gone.
func (s *session) enterHook() error {
	if s.Policy.Root() != "" {
		return fmt.Errorf("%s is a team's policy, which cannot be used for a hook; write one with 'belljar harden'", s.Policy.Path)
	}
	for _, name := range catalog.Words("hooks", "project-variables") {
		if dir := os.Getenv(name); s.Policy.Env.Has(name) && filepath.IsAbs(dir) && fileio.IsDir(dir) {
			s.project = fileio.Real(dir)
			break
		}
	}
	s.machine.Dir = s.project
	return nil
}
