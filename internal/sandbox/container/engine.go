package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"belljar/internal/base/clip"
)

// answerTimeout bounds each short question to the engine.
const answerTimeout = time.Minute

type engine struct {
	program string
	podman  bool // the client is Podman's
	remote  bool // Podman is reached through a socket, by either client
	keepsID bool // it is a rootless Podman, and the caller is to have the same uid inside
}

// engines holds those that have answered.
var engines sync.Map

func defaultEngine(ctx context.Context) (engine, error) {
	program, err := findProgram()
	if err != nil {
		return engine{}, err
	}
	return findEngine(ctx, program)
}

func findEngine(ctx context.Context, program string) (engine, error) {
	if known, ok := engines.Load(program); ok {
		return known.(engine), nil
	}
	e := engine{program: program}
	// Unlike --version, this reaches the daemon or the virtual machine.
	version, err := e.ask(ctx, nil, "version")
	if err != nil {
		return e, e.failure(ctx, err)
	}
	// Podman is often installed under Docker's name.
	client, server, _ := strings.Cut(version, "Server")
	e.podman = strings.Contains(client, "Podman") || strings.HasPrefix(e.name(), "podman")
	e.remote = strings.Contains(server, "Podman")
	if e.keepsID = e.podman && os.Geteuid() > 0 && runtime.GOOS == "linux"; e.keepsID && e.remote {
		rootless, _ := e.ask(ctx, nil, "info", "--format", "{{.Host.Security.Rootless}}")
		e.keepsID = rootless != "false"
	}
	engines.Store(program, e)
	return e, nil
}

// isLocal reports whether the engine has this machine's files. Docker's has not in a virtual
// machine, nor where belljar is itself in a container; it then has another host name.
func (e engine) isLocal(ctx context.Context) bool {
	if runtime.GOOS != "linux" || e.podman || e.remote {
		return runtime.GOOS == "linux" && !e.remote
	}
	name, _ := e.ask(ctx, nil, "info", "--format", "{{.Name}}")
	own, _ := os.Hostname()
	return name == own
}

func (e engine) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e.program, args...)
	cmd.Env, cmd.WaitDelay = e.environment(), time.Second
	return cmd
}

func (e engine) remove(container string) {
	_, _ = e.ask(context.Background(), nil, "rm", "--force", "--volumes", container)
}

func (e engine) name() string { return strings.TrimSuffix(filepath.Base(e.program), ".exe") }

func (e engine) ask(ctx context.Context, input io.Reader, args ...string) (string, error) {
	return e.askWithin(ctx, answerTimeout, input, args...)
}

func (e engine) askWithin(ctx context.Context, limit time.Duration, input io.Reader, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := e.command(ctx, args...)
	cmd.Stdin = input
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = cmp.Or(ctx.Err(), errors.New(cmp.Or(lastLine(string(exit.Stderr)), exit.Error())))
	}
	return strings.TrimSpace(string(out)), err
}

// failure explains an engine's refusal.
func (e engine) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	remedy := fmt.Sprintf("see that '%s run' works for you", e.name())
	switch words := strings.ToLower(err.Error()); {
	case strings.Contains(words, "error response from daemon"): // the daemon runs, and this user may use it
	case strings.Contains(words, "permission denied") && !e.podman:
		remedy = "give your user access to Docker, or install Podman"
	case strings.Contains(words, "connect") || strings.Contains(words, "daemon"):
		remedy = "start it (Docker Desktop, 'systemctl start docker' or 'podman machine start')"
	}
	return unavailable(e.name()+": "+strings.TrimPrefix(err.Error(), e.name()+": "), remedy)
}

// lastLine returns an engine's error message, which follows its warnings and precedes its advice.
func lastLine(text string) (last string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "--help'") &&
			!strings.HasPrefix(line, "Usage:") {
			last = line
		}
	}
	return clip.Head(last, 400)
}
