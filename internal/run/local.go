package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"belljar/internal/acquire"
	"belljar/internal/approval/policy"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/walls"
)

// localServer is a server behind a wall.
type localServer struct {
	session   *session
	needs     *needs
	plan      *acquire.Plan
	process   sandbox.Process
	remounter *remounter
	input     *os.File
	output    *os.File
	logged    func() // waits for the last of its stderr, where that is guarded
}

func (s *session) startLocal(ctx context.Context) (server, error) {
	container.Recall()
	var wall sandbox.Wall
	var err error
	if s.target.Traits().NeedsWall {
		if wall, err = walls.Choose(ctx, s.Sandbox); err != nil {
			return nil, err
		}
	}
	opts := acquire.Options{Wall: wall, WallName: s.Sandbox, Offline: s.Offline, Digest: s.digest, ForRun: true}
	if s.Agent == nil { // an agent needs this machine's own programs
		opts.State = s.stateDir()
	}
	plan, err := acquire.Prepare(ctx, s.target, opts)
	if err != nil && s.digest != "" && ctx.Err() == nil {
		return nil, fmt.Errorf("%w\n%s is pinned at the digest %s; to review and pin it anew: %s", err, s.name, s.digest, s.repinCommand())
	} else if err != nil {
		return nil, err
	}
	if plan.Module != nil {
		wall = plan.Module
	} else if plan.Workshop != nil {
		wall = plan.Workshop
		defer func() { go plan.Workshop.Close() }() // the agent need not wait for that
	}
	s.reportStateInVolume(plan)
	return s.startBehind(ctx, wall, plan)
}

// startBehind starts a target that is ready to run.
func (s *session) startBehind(ctx context.Context, wall sandbox.Wall, plan *acquire.Plan) (server, error) {
	if err := s.notStarted(s.ceiling.CheckCode(plan.Artifact)); err != nil {
		return nil, err
	}
	view, err := s.newView(plan, wall.Features())
	if err != nil {
		return nil, err
	}
	if err := s.checkHook(view); err != nil {
		view.release()
		return nil, err
	}
	spec := s.spec(plan, view)
	view.addTo(&spec)
	s.keepSecretsOut(&spec, plan, wall.Features())
	if s.reporter.view = view; wall.Features().FileDenials {
		spec.Emit = s.reporter.observeAllDenials
	}
	s.keepAccount(&spec, view, wall.Features())
	if !wall.Features().Network && len(spec.Network.Allow) > 0 {
		s.say("the granted hosts have no effect: a WebAssembly module has no network")
	}
	l := &localServer{needs: &view.needs, session: s, plan: plan}
	spec.Stdin, spec.Stdout = os.Stdin, os.Stdout
	if s.hook != nil {
		spec.Stdin, spec.Dir = s.hook.stdin, s.dir
	}
	if !s.direct {
		var inErr, outErr error
		spec.Stdin, l.input, inErr = os.Pipe()
		l.output, spec.Stdout, outErr = os.Pipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return nil, err
		}
		defer spec.Stdin.Close()
		defer spec.Stdout.Close()
	}
	if s.Agent != nil {
		s.Agent.adjust(&spec)
	} else if s.mayLogSecrets() {
		if spec.Stderr, l.logged, err = s.guardStderr(); err != nil {
			return nil, err
		}
		defer spec.Stderr.Close()
	}
	// The folders are watched first, so that no change after the mounts are made is missed.
	l.remounter = s.newRemounter(view)
	view.cleanups = append(view.cleanups, homestate.Use(s.stateDir()))
	// Not cancelled with ctx: from here on, signals are passed to the server.
	if l.process, err = wall.Start(context.WithoutCancel(ctx), spec); err != nil {
		l.remounter.close()
		view.release()
		_, _ = l.input.Close(), l.output.Close()
		return nil, err
	}
	s.reporter.process, s.reporter.remounter = l.process, l.remounter
	if s.direct {
		l.process.BeginCall(nil)
	}
	l.remounter.start(l.process, wall.Features(), func(why error) { s.stop(l, why) })
	return l, nil
}

func (s *session) spec(plan *acquire.Plan, v *view) sandbox.Spec {
	p := s.Policy
	return sandbox.Spec{
		Command:     slices.Concat(plan.Command, plan.Args),
		Dir:         v.dir,
		Home:        v.home,
		Env:         s.environment(plan, v),
		Root:        plan.Root,
		Rules:       v.rules,
		Files:       v.folders,
		Reserved:    v.reserved(s.project),
		Mounts:      v.mounts,
		Nested:      p.Preset == policy.Browser,
		UnixSockets: slices.ContainsFunc(v.grants, grant.isSocket),
		Limits: sandbox.Limits{
			Memory: p.Limits.MemoryMiB << 20, Processes: p.Limits.Processes,
			CPU: time.Duration(p.Limits.CPUSeconds) * time.Second, Wall: time.Duration(p.Limits.WallSeconds) * time.Second,
		},
		Network: gateway.Config{Mode: gateway.AllowList, Allow: p.Hosts.Values(), Except: p.Except.Values(), Proxy: gateway.ProxyFromEnvironment()},
		Streams: sandbox.Streams{Stderr: os.Stderr, Emit: s.reporter.observe},
	}
}

func (l *localServer) pipes() (io.WriteCloser, io.Reader) {
	if l.input == nil {
		return nil, nil
	}
	return l.input, l.output
}

func (l *localServer) signal(sig os.Signal) { _ = l.process.Signal(sig) }
func (l *localServer) kill()                { l.process.Kill() }

func (l *localServer) wait() int {
	exit := l.process.Wait()
	if l.logged != nil {
		l.logged()
	}
	l.needs.release()
	l.remounter.close()
	_ = l.output.Close()
	if exit.Limit != "" {
		l.session.reporter.notice("the server", "it "+exit.Describe()+"; [limits] in its policy sets that")
	}
	const bySignal = 128
	if exit.Code > 0 && exit.Code < bySignal && l.plan.DropIfDamaged() {
		l.session.reporter.notice("the server", "its files in the download cache were damaged; the next start fetches them anew")
	}
	return exit.Code
}
