package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/view"
	"belljar/internal/sandbox/watch"
)

var errEnded = errors.New("the sandbox has ended")

// process is a running sandbox.
type process struct {
	spec       sandbox.Spec
	wall       *Launch
	protection sandbox.Protection

	conn     *initproc.Conn
	asking   sync.Mutex
	stocking sync.Mutex // for wall.Stock
	replies  chan initproc.Message
	exited   *initproc.Message // set before ended is closed, if the command ended of itself
	ended    chan struct{}     // the command has ended, or init has

	init    atomic.Pointer[os.Process]
	root    *os.File            // the sandbox's root folder
	kept    map[string]*os.Root // see Spec.Keep
	gateway *gateway.Gateway
	watcher *watch.Watcher

	brokersSockets bool // Landlock cannot tell the command's Unix sockets from others, so the broker does

	// Behind a wall with no namespaces:
	view    *view.View
	line    *broker.Line
	serving sync.WaitGroup
	ending  sync.Once

	cgroup cgroup
	limit  string
	done   chan struct{}
}

// receive handles all that init says.
func (p *process) receive() {
	defer close(p.replies)
	end := sync.OnceFunc(func() { close(p.ended) })
	defer end()
	for {
		m, err := p.conn.Receive()
		switch {
		case err != nil:
			return
		case m.Kind == initproc.Listener:
			p.listen(m)
		case m.Kind == initproc.Refused:
			path, dir := strings.CutSuffix(m.Paths[0], "/")
			p.spec.Emit(evidence.Event{Kind: evidence.EventDenied, Path: cmp.Or(path, "/"), Dir: dir, Detail: m.Error})
		case m.Kind == initproc.Exited:
			p.exited = &m
			end()
		default:
			p.replies <- m
		}
	}
}

// ask returns init's answer, or false if it is gone.
func (p *process) ask(m initproc.Message) (initproc.Message, bool) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if err := p.conn.Send(m); err != nil {
		p.Kill()
	}
	reply, ok := <-p.replies
	return reply, ok
}

// finish waits for the tree to end, and for the last of its events.
func (p *process) finish() {
	<-p.wall.Ended
	p.conn.Close()
	<-p.ended
	if init := p.init.Load(); init != nil {
		_ = init.Release()
	}
	p.cgroup.remove()
	p.serving.Wait()
	if p.gateway != nil {
		p.gateway.Sync()
		p.gateway.Close()
		p.emitTouched(cmp.Or(p.exited, &initproc.Message{}).Touched, "")
	}
	if p.watcher != nil {
		p.watcher.Close()
	}
	p.handOverKept()
	p.root.Close() // the last reference to the throwaway files
	if p.view != nil {
		_ = view.Remove(p.wall.View.Storage)
	}
	if p.line != nil {
		p.line.Close()
	}
	close(p.done)
}

func (p *process) Protection() sandbox.Protection { return p.protection }

func (p *process) Done() <-chan struct{} { return p.done }

func (p *process) Wait() sandbox.Exit {
	<-p.done
	status := unix.WaitStatus(unix.SIGKILL)
	if p.exited != nil {
		status = unix.WaitStatus(p.exited.Status)
	}
	if status.Signaled() {
		return sandbox.Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal()), Limit: p.limit}
	}
	return sandbox.Exit{Code: status.ExitStatus(), Limit: p.limit}
}

func (p *process) Signal(sig os.Signal) error {
	number, ok := sig.(syscall.Signal)
	if !ok {
		return fmt.Errorf("cannot pass on the signal %v", sig)
	}
	if p.conn.Send(initproc.Message{Kind: initproc.Signal, Signal: int(number)}) != nil {
		return os.ErrProcessDone
	}
	return nil
}

// Kill kills init if it can, and not the wall's own process. That process then exits
// only once the kernel has reaped the whole tree, which is what Done promises.
func (p *process) Kill() {
	select {
	case <-p.wall.Ended:
		return
	default:
	}
	if p.view != nil {
		p.endInView()
	} else if init := p.init.Load(); init == nil {
		p.wall.Kill()
	} else if err := init.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.wall.Kill()
	}
	p.conn.Close()
}

func (p *process) Sync() {
	select {
	case <-p.done:
		return
	default:
	}
	p.gateway.Sync()
	if p.watcher != nil {
		p.watcher.Sync()
	}
	var reply initproc.Message
	if p.spec.Rules != nil {
		reply, _ = p.ask(initproc.Message{Kind: initproc.Sync}) // the answer comes after every refusal so far
	}
	p.emitTouched(reply.Touched, "")
}

func (p *process) BeginCall(named []string) {
	var reply initproc.Message
	if p.spec.Rules != nil {
		reply, _ = p.ask(initproc.Message{Kind: initproc.BeginCall, Paths: named})
	}
	p.emitTouched(reply.Touched, sandbox.BeforeCall)
}

func (p *process) SetNetworkFailing(failing bool) { p.gateway.SetFailing(failing) }

func (p *process) SetHosts(hosts gateway.Hosts) error { return p.gateway.SetHosts(hosts) }

func (p *process) Listening() ([]int, error) {
	if p.view != nil {
		return p.listeningInView()
	}
	return p.gateway.Listening()
}

func (p *process) Restrict(m sandbox.Mount) error {
	if p.view != nil {
		return errors.ErrUnsupported
	}
	step := initproc.Step{Kind: initproc.Bind, Target: layout.Target(m)}
	if m.Mode == sandbox.Masked {
		step.Kind = initproc.Blank
	}
	reply, ok := p.ask(initproc.Message{Kind: initproc.Restrict, Plan: &initproc.Plan{Steps: []initproc.Step{step}}})
	switch {
	case !ok:
		return errEnded
	case reply.Error != "":
		return fmt.Errorf("restricting %s in the sandbox: %s", step.Target, reply.Error)
	}
	return nil
}

func (p *process) WaitingForInput() <-chan struct{} { return nil }

func (p *process) Dial(ctx context.Context, port int) (net.Conn, error) {
	dial := p.dialLoopback
	if p.view != nil {
		dial = p.dialInView
	}
	conn, err := dial(ctx, port)
	if err != nil {
		return nil, fmt.Errorf("connecting to port %d in the sandbox: %w", port, err)
	}
	return conn, nil
}

func (p *process) dialLoopback(ctx context.Context, port int) (net.Conn, error) {
	conn, err := p.dial(ctx, unix.AF_INET, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
	if errors.Is(err, unix.ECONNREFUSED) {
		// A server that listens on "localhost" may have been given this address.
		if conn, err := p.dial(ctx, unix.AF_INET6, &unix.SockaddrInet6{Addr: [16]byte{15: 1}, Port: port}); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

func (p *process) dial(ctx context.Context, domain int, to unix.Sockaddr) (net.Conn, error) {
	fd, err := p.socket(domain, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "sandbox")
	defer file.Close()
	// On a loopback the answer is at once, unless the server's backlog is full.
	for err = unix.Connect(fd, to); errors.Is(err, unix.EINPROGRESS) || errors.Is(err, unix.EALREADY); err = unix.Connect(fd, to) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 50)
	}
	if err != nil && !errors.Is(err, unix.EISCONN) {
		return nil, err
	}
	return net.FileConn(file)
}

// decoys returns where the decoys that were planted lie, by the names they were given.
func decoys(spec sandbox.Spec, l *layout.Layout) map[string]string {
	planted := map[string]string{}
	for _, path := range spec.Decoys {
		if at, ok := l.Placed[path]; ok {
			planted[path] = at
		}
	}
	return planted
}
