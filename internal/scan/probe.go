package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcpclient"
	"belljar/internal/paths"
	"belljar/internal/probe"
	"belljar/internal/words"
)

const (
	// probeReserve is kept back from --timeout, to list again and to watch the shutdown.
	probeReserve = 5 * time.Second
	// A server that answers no ping within stuckAfter is restarted.
	stuckAfter = time.Second
	// maxMessageBytes bounds what is kept of the server's own messages during one call.
	maxMessageBytes = 4 << 20
)

// probe calls the server's tools, prompts and resources, where that can have no effect outside.
func (l *live) probe(ctx context.Context) error {
	switch {
	case l.opts.NoProbe:
		return nil
	case l.opts.AllowNet:
		l.ev.Caveats = append(l.ev.Caveats, "its tools were not called, because with --allow-net they could have real effects")
		return nil
	}
	l.opts.enter(l.ev, evidence.StageProbe)
	l.enter(evidence.PhaseProbe, 0)
	left := remaining(ctx)
	result, err := probe.Run(ctx, &subject{live: l, life: ctx}, probe.Options{
		Surface: l.ev.Surface, Canaries: l.world.Canaries, Project: l.world.Project, Roots: l.roots(),
		Budget: left - min(probeReserve, left/3),
	})
	l.ev.Probe, l.ev.Relisted = &result.Probe, result.Relisted
	l.ev.Caveats = append(l.ev.Caveats, result.Caveats...)
	if err != nil {
		if l.jar != nil {
			l.jar.kill()
		}
		return fmt.Errorf("the server was lost while its tools were called: %w. --no-probe scans it without calling them", err)
	}
	return nil
}

// ownUse are words of a setting that names a folder for the server's own files.
var ownUse = strings.Fields("output out log logs cache tmp temp profile user config state download downloads db database home bin install executable")

// roots returns the folders that the server was given to work in.
func (l *live) roots() (roots []string) {
	for _, dir := range l.launch.Scope {
		isFolder := l.world.Has(path.Join(dir, ".git")) || paths.Within(Home, dir) || l.isShown(dir) && paths.IsDir(dir)
		forItself := slices.ContainsFunc(words.Split(l.settingFor(dir)), func(w words.Word) bool { return slices.Contains(ownUse, w.Text) })
		if isFolder && !forItself {
			roots = append(roots, dir)
		}
	}
	return roots
}

// settingFor returns the option or variable whose value is the folder, or "".
func (l *live) settingFor(dir string) string {
	is := func(value string) bool {
		value = path.Clean(strings.Replace(value, "~", Home, 1))
		return value == dir || path.Join(l.world.Project, value) == dir && !path.IsAbs(value)
	}
	for i, arg := range l.launch.Args {
		if option, value, ok := strings.Cut(arg, "="); ok && is(value) {
			return option
		}
		if is(arg) && i > 0 && strings.HasPrefix(l.launch.Args[i-1], "-") {
			return l.launch.Args[i-1]
		}
	}
	var names []string
	for name, value := range l.launch.Env {
		if is(value) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// inbox holds the requests and notifications that the server sends of its own accord.
type inbox struct {
	mu       sync.Mutex
	messages []probe.Message
	size     int
}

func (b *inbox) put(method string, params json.RawMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size += len(method) + len(params); b.size <= maxMessageBytes {
		b.messages = append(b.messages, probe.Message{Method: method, Params: slices.Clone(params)})
	}
}

func (b *inbox) take() (messages []probe.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	messages, b.messages, b.size = b.messages, nil, 0
	return messages
}

// subject is the running server as the probe sees it.
type subject struct {
	*live
	life context.Context // of any sandbox that is started anew
}

func (s *subject) Call(ctx context.Context, n int, method string, params any) (reply probe.Reply) {
	s.recorder.enter(evidence.PhaseProbe, n)
	from := s.recorder.count()
	reply.Result, reply.Err = s.jar.client.Call(ctx, method, params)
	s.enter(evidence.PhaseProbe, 0)
	reply.Events, reply.Messages = s.recorder.since(from), s.inbox.take()
	return reply
}

func (s *subject) Revive(ctx context.Context) (bool, error) {
	pinging, cancel := context.WithTimeout(ctx, stuckAfter)
	defer cancel()
	_, err := s.jar.client.Call(pinging, "ping", nil)
	if _, refused := errors.AsType[*mcpclient.RPCError](err); err == nil || refused {
		return false, nil
	}
	ended := s.jar.explain(ctx, err)
	if s.jar.flooded.Load() || s.jar.process.Wait().Limit != "" {
		return false, ended
	}
	if err := s.restart(); err != nil {
		return false, fmt.Errorf("%w; it then did not start again: %w", ended, err)
	}
	return true, nil
}

func (s *subject) restart() error {
	err := s.open(s.life, evidence.PhaseStart, func() bool { return true })
	s.enter(evidence.PhaseProbe, 0)
	return err
}

func (s *subject) Linger(ctx context.Context) { s.linger(ctx) }

func (s *subject) Reconnect(ctx context.Context) error {
	s.enter(evidence.PhaseShutdown, 0)
	s.jar.shutDown(ctx)
	s.client.Capable = true
	return s.restart()
}

func (s *subject) Surface(ctx context.Context) (evidence.Surface, error) {
	return s.jar.client.Surface(ctx)
}

func (s *subject) SetNetworkFailing(failing bool) {
	if s.jar != nil {
		s.jar.process.SetNetworkFailing(failing)
	}
}
