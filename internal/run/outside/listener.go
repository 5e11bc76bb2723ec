package outside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"belljar/internal/base/accept"
	"belljar/internal/base/socketdir"
)

const (
	// maxRunning bounds what an agent has started at one time. Further starts wait.
	maxRunning = 128
	// gracePeriod is how long a command gets to obey SIGTERM.
	gracePeriod = 3 * time.Second
)

// Entry is what can be started. All that the agent can say of it is its Name.
type Entry struct {
	Name string
	// Args are those of belljar as its config has them, with no secret. By them, the inside finds the name.
	Args []string
	// Named says that the agent's config gives the name, in NameVariable.
	Named bool
	// Command prepares a start, with exec.CommandContext, or says why there is none.
	Command func(context.Context) (*exec.Cmd, error) `json:"-"`
}

// Listener starts entries for an agent.
type Listener struct {
	Path string // its socket, which only the user can reach

	entries  []Entry
	listener net.Listener
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

// Listen offers the entries on a new socket.
func Listen(entries []Entry) (*Listener, error) {
	dir, err := socketdir.Make("belljar-agent-")
	if err != nil {
		return nil, err
	}
	l := &Listener{Path: filepath.Join(dir, "socket"), entries: entries}
	if l.listener, err = net.Listen("unix", l.Path); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	var ctx context.Context
	ctx, l.cancel = context.WithCancel(context.Background())
	l.running.Go(func() { l.accept(ctx) })
	return l, nil
}

// Close ends all that was started, and waits for that.
func (l *Listener) Close() {
	_ = l.listener.Close()
	l.cancel()
	l.running.Wait()
	_ = os.Remove(filepath.Dir(l.Path))
}

func (l *Listener) accept(ctx context.Context) {
	accept.Each(l.listener.Accept, maxRunning, func(conn net.Conn) {
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		inside := &link{conn: conn}
		if code, err := l.serve(ctx, inside); err != nil {
			_ = inside.send(refusalFrame, []byte(err.Error()))
		} else {
			_ = inside.send(exitFrame, []byte{code})
		}
	})
}

func (l *Listener) serve(ctx context.Context, inside *link) (code byte, err error) {
	list, _ := json.Marshal(l.entries)
	if err := errors.Join(inside.send(listFrame, list), inside.send(listFrame, nil)); err != nil {
		return 0, err
	}
	kind, name, err := inside.receive()
	at := slices.IndexFunc(l.entries, func(e Entry) bool { return e.Name == string(name) })
	if err != nil || kind != nameFrame || at < 0 {
		return 0, fmt.Errorf("there was no hardened entry %.100q when the agent started", name)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := l.entries[at].Command(ctx)
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = stream{inside, outputFrame}, stream{inside, errorFrame}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, gracePeriod
	cmd.SysProcAttr = detached()
	input, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	// The kernel takes the end of the thread that starts it for belljar's own.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		passInput(inside, input)
		stop()
	}()
	_ = cmd.Wait()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + byte(status.Signal()), nil
	}
	return byte(cmd.ProcessState.ExitCode()), nil
}

// passInput returns once the inside has gone, or wants the command to end.
func passInput(inside *link, input io.WriteCloser) {
	defer input.Close()
	for {
		switch kind, data, err := inside.receive(); {
		case err != nil || kind != inputFrame:
			return
		case len(data) == 0:
			_ = input.Close()
		default:
			_, _ = input.Write(data) // a command need not read its input
		}
	}
}
