package container

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/ownership"
)

// process is the caller's end of a running container.
type process struct {
	plan    *plan
	session *yamux.Session
	output  sync.WaitGroup

	network atomic.Pointer[gateway.Config] // as SetHosts last left it

	started    chan error
	protection sandbox.Protection
	syncing    sync.Mutex
	synced     chan struct{}
	killing    sync.Once
	exit       sandbox.Exit
	done       chan struct{}
}

func start(ctx context.Context, plan *plan) (sandbox.Process, error) {
	var c *client
	err := plan.chownScratch(ownership.User)
	if err == nil {
		c, err = plan.engine.run(plan.name, plan.arguments())
	}
	if err != nil {
		return nil, errors.Join(err, plan.chownScratch(0))
	}
	return follow(ctx, plan, c.session, c.close, func() error { return c.failure(ctx) })
}

// follow has the other end of a session run a plan. end closes the session, and explain
// then says why there was no answer.
func follow(
	ctx context.Context, plan *plan, session *yamux.Session, end func(), explain func() error,
) (sandbox.Process, error) {
	p := &process{
		plan: plan, session: session,
		started: make(chan error, 1), synced: make(chan struct{}, 1), done: make(chan struct{}),
		exit: sandbox.Exit{Code: 128 + 9, Signal: "SIGKILL"},
	}
	p.network.Store(&plan.spec.Network)
	forget := context.AfterFunc(ctx, p.Kill)
	go func() {
		defer forget()
		p.follow()
		close(p.started)
		end()
		_ = plan.chownScratch(0)
		close(p.done)
	}()
	err, answered := <-p.started
	if answered && err == nil {
		return p, nil
	}
	<-p.done
	if answered {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return nil, explain()
}

// follow sends the runConfig, and reads the reports until the last.
func (p *process) follow() {
	p.plan.Version = protocolVersion
	stream, err := open(p.session, request{Verb: verbRun, Config: &p.plan.runConfig})
	if err != nil {
		return
	}
	if err := p.connectStreams(); err != nil {
		if !p.session.IsClosed() {
			p.started <- err
		}
		return
	}
	go p.forward()
	for reports := bufio.NewReader(stream); ; {
		r, err := receive[report](reports)
		switch {
		case err != nil:
			return
		case r.Event != nil:
			p.plan.spec.Emit(*r.Event)
		case r.Kept != nil:
			if kept := p.plan.spec.Kept; kept != nil {
				kept(r.Kept)
			}
		case r.Synced:
			p.synced <- struct{}{}
		case r.Started != nil:
			if p.protection = *r.Started; p.plan.spec.Image != "" {
				p.protection.Image = p.plan.image.digest
			}
			p.started <- nil
		case r.Exit != nil:
			p.exit = *r.Exit
			p.awaitOutput()
			return
		default:
			p.started <- r.err()
			return
		}
	}
}

func (p *process) Protection() sandbox.Protection { return p.protection }

func (p *process) Done() <-chan struct{} { return p.done }

func (p *process) Wait() sandbox.Exit {
	<-p.done
	return p.exit
}

func (p *process) tell(r request) (report, error) {
	stream, answer, err := ask(p.session, r)
	if err == nil {
		stream.Close()
	}
	return answer, err
}

func (p *process) Signal(sig os.Signal) error {
	number, ok := sig.(syscall.Signal)
	if !ok {
		return fmt.Errorf("cannot pass on the signal %v", sig)
	}
	_, err := p.tell(request{Verb: verbSignal, Number: int(number)})
	return err
}

// Kill asks first, so that the last events arrive.
func (p *process) Kill() {
	p.killing.Do(func() {
		go func() { _, _ = p.tell(request{Verb: verbKill}) }()
		time.AfterFunc(stopTimeout, func() { p.session.Close() })
	})
}

func (p *process) Sync() {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	_, _ = p.tell(request{Verb: verbSync})
	select {
	case <-p.synced:
	case <-p.done:
	}
}

func (p *process) Idle() bool {
	answer, _ := p.tell(request{Verb: verbIdle}) // a sandbox that has ended is idle
	return !answer.Busy
}

// CPUTime implements sandbox.Metered.
func (p *process) CPUTime() time.Duration {
	answer, _ := p.tell(request{Verb: verbCPU})
	return answer.CPU
}

func (p *process) BeginCall(named []string) { _, _ = p.tell(request{Verb: verbCall, Paths: named}) }

func (p *process) SetNetworkFailing(failing bool) {
	r := request{Verb: verbFailing}
	if failing {
		r.Number = 1
	}
	_, _ = p.tell(r)
}

func (p *process) SetHosts(hosts gateway.Hosts) error {
	p.network.Store(new(p.plan.spec.Network.With(hosts)))
	_, err := p.tell(request{Verb: verbHosts, Hosts: hosts})
	return err
}

func (p *process) Listening() ([]int, error) {
	answer, err := p.tell(request{Verb: verbListening})
	return answer.Ports, err
}

func (p *process) Dial(ctx context.Context, port int) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stream, _, err := ask(p.session, request{Verb: verbDial, Number: port})
	if err != nil {
		return nil, err
	}
	return halfCloser{stream}, nil
}
