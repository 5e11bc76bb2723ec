package wasi

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"belljar/internal/base/appdir"
	"belljar/internal/base/bytesize"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

const (
	// What applies where a Spec sets no limit. Throwaway files are kept in memory, so they always have one.
	addressSpace = 4 << 30
	defaultDisk  = 512 << 20
	defaultFiles = 4096
	killedCode   = 128 + int(syscall.SIGKILL)
	// answerWait bounds the wait for a worker, which cannot answer while its module computes and Go collects garbage.
	answerWait = 5 * time.Second
)

// Process is a running module, as seen from outside its worker.
type Process struct {
	spec   sandbox.Spec
	life   context.Context
	cancel context.CancelCauseFunc

	orders  *gob.Encoder
	turn    chan struct{} // full while an order is unanswered
	answers chan answer

	started, waited, done chan struct{}
	exit                  sandbox.Exit
	failure               error // why the module never started
}

// stopped is the cause of a module's end, where that came from outside.
type stopped sandbox.Exit

func (s stopped) Error() string { return sandbox.Exit(s).Describe() }

// Start implements sandbox.Wall. Of the limits, CPU counts as wall-clock time: a module has one thread.
func (m *Module) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	if spec.Image != "" {
		return nil, sandbox.NoEngineImages(Name)
	}
	spec = withDefaults(spec)
	plain, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	p, err := m.startWorker(ctx, spec, plain)
	if err != nil {
		return nil, err
	}
	if limit := spec.Limits.Wall; limit > 0 {
		timer := time.AfterFunc(limit, func() {
			p.cancel(stopped{Code: killedCode, Limit: "time limit of " + limit.String()})
		})
		context.AfterFunc(p.life, func() { timer.Stop() })
	}
	return p, nil
}

func withDefaults(spec sandbox.Spec) sandbox.Spec {
	l := &spec.Limits
	l.Memory, l.Disk = min(cmp.Or(l.Memory, addressSpace), addressSpace), cmp.Or(l.Disk, defaultDisk)
	l.OpenFiles, l.Wall = cmp.Or(l.OpenFiles, defaultFiles), cmp.Or(l.Wall, l.CPU)
	spec.Dir, spec.Home = guestPath(cmp.Or(spec.Dir, "/tmp")), guestPath(cmp.Or(spec.Home, "/tmp"))
	return spec
}

// startWorker returns once the module is compiled and, if there is a plain Spec, runs.
func (m *Module) startWorker(ctx context.Context, spec sandbox.Spec, plain []byte) (*Process, error) {
	p := &Process{
		spec: spec, turn: make(chan struct{}, 1), answers: make(chan answer, 1),
		started: make(chan struct{}), waited: make(chan struct{}), done: make(chan struct{}),
	}
	p.life, p.cancel = context.WithCancelCause(ctx)
	go func() {
		// On Linux the worker is killed when the thread that started it ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		defer p.Kill()
		j := job{Name: m.name, Code: m.code, IsGo: m.isGo, Cache: filepath.Join(appdir.Cache(), "wasi"), Spec: plain}
		if err := p.supervise(j); err != nil {
			p.failure = fmt.Errorf("cannot start a process for %s: %w", m.name, err)
		}
	}()
	select {
	case <-p.started:
	case <-p.done:
	}
	select {
	case <-p.started:
		return p, nil
	default:
		ended := fmt.Errorf("the process that compiled %s %s; it may need more memory", m.name, p.exit.Describe())
		return nil, cmp.Or(context.Cause(ctx), p.failure, ended)
	}
}

// supervise runs the worker to its end.
func (p *Process) supervise(j job) error {
	self, err := os.Executable()
	ordersIn, ordersOut, err1 := os.Pipe()
	reportsIn, reportsOut, err2 := os.Pipe()
	defer ordersOut.Close()
	defer reportsIn.Close()
	cmd := exec.CommandContext(p.life, self, workerArgument)
	cmd.Env = []string{} // none of the user's secrets
	if p.spec.Stdin != nil {
		cmd.Stdin = p.spec.Stdin
	}
	if p.spec.Stdout != nil {
		cmd.Stdout = p.spec.Stdout
	}
	if p.spec.Stderr != nil {
		cmd.Stderr = p.spec.Stderr
	}
	if err = errors.Join(err, err1, err2); err == nil {
		err = startWith(cmd, ordersIn, reportsOut)
	}
	_, _ = ordersIn.Close(), reportsOut.Close()
	if err != nil {
		return err
	}
	p.orders = gob.NewEncoder(ordersOut)
	_ = p.orders.Encode(j) // a worker that died shows in its exit
	exit := p.listen(reportsIn)
	_ = cmd.Wait()
	switch cause, isStopped := errors.AsType[stopped](context.Cause(p.life)); {
	case exit != nil:
		p.exit = *exit
	case isStopped:
		p.exit = sandbox.Exit(cause)
	default:
		p.exit = sandbox.Exit{Code: killedCode, Signal: syscall.SIGKILL.String()}
	}
	return nil
}

// listen handles the worker's reports until it ends, and returns the exit that it reported, if any.
func (p *Process) listen(from io.Reader) (exit *sandbox.Exit) {
	for reports := gob.NewDecoder(from); ; {
		var r report
		switch err := reports.Decode(&r); {
		case err != nil:
			return exit
		case r.Event != nil && p.spec.Emit != nil:
			p.spec.Emit(*r.Event)
		case r.Answered:
			p.answers <- r.Answer
		case r.Started:
			close(p.started)
		case r.Waiting:
			close(p.waited)
		case r.Failure != "":
			p.failure = errors.New(r.Failure)
		case r.Ended:
			exit = &r.Exit
		}
	}
}

// ask gives the worker an order. Its answer comes after all events so far.
func (p *Process) ask(o order) answer {
	answered, ended := make(chan answer, 1), answer{Idle: true}
	late := answer{Error: "the module's process does not answer"}
	timeout := time.NewTimer(answerWait)
	defer timeout.Stop()
	select {
	case p.turn <- struct{}{}:
	case <-timeout.C:
		return late
	}
	go func() {
		defer func() { <-p.turn }()
		_ = p.orders.Encode(o)
		select {
		case a := <-p.answers:
			answered <- a
		case <-p.done:
			answered <- ended
		}
	}()
	select {
	case a := <-answered:
		return a
	case <-timeout.C:
		return late
	}
}

// Protection implements sandbox.Process.
func (p *Process) Protection() sandbox.Protection {
	l := p.spec.Limits
	limits := []string{
		"memory " + bytesize.Format(l.Memory) + " (runtime)", "disk " + bytesize.Format(l.Disk) + " (runtime)",
	}
	return sandbox.Protection{Wall: Name, Watched: p.spec.Watch, Limits: limits}
}

// Done implements sandbox.Process.
func (p *Process) Done() <-chan struct{} { return p.done }

// WaitingForInput implements sandbox.Process.
func (p *Process) WaitingForInput() <-chan struct{} { return p.waited }

// Wait implements sandbox.Process.
func (p *Process) Wait() sandbox.Exit {
	<-p.done
	return p.exit
}

// Signal ends the module, which has no means to handle one.
func (p *Process) Signal(sig os.Signal) error {
	if number, ok := sig.(syscall.Signal); ok &&
		(number == syscall.SIGTERM || number == syscall.SIGINT || number == syscall.SIGHUP || number == syscall.SIGQUIT) {
		p.cancel(stopped{Code: 128 + int(number), Signal: sig.String()})
	}
	return nil
}

// Kill implements sandbox.Process.
func (p *Process) Kill() { p.cancel(nil) }

// Sync implements sandbox.Process.
func (p *Process) Sync() { p.ask(order{}) }

// Idle reports whether the module's one thread sleeps, waits for input or has ended.
func (p *Process) Idle() bool { return p.ask(order{}).Idle }

// SetHosts implements sandbox.Process. A module has no network.
func (p *Process) SetHosts(gateway.Hosts) error { return nil }

// Listening implements sandbox.Process.
func (p *Process) Listening() ([]int, error) { return nil, nil }

// BeginCall implements sandbox.Process.
func (*Process) BeginCall([]string) {}

// SetNetworkFailing implements sandbox.Process.
func (p *Process) SetNetworkFailing(failing bool) { p.ask(order{SetFailing: true, Failing: failing}) }

// Dial fails: a module cannot listen.
func (p *Process) Dial(context.Context, int) (net.Conn, error) {
	return nil, errors.New("a module has no network")
}

// Restrict implements sandbox.Process.
func (p *Process) Restrict(m sandbox.Mount) error {
	if failure := p.ask(order{Restrict: &m}).Error; failure != "" {
		return errors.New(failure)
	}
	return nil
}
