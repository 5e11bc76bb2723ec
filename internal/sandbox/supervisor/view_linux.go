package supervisor

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/filter"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/watch"
)

// Behind a wall with a view, init holds the listener, and asks the supervisor through a line.

// endTimeout is how long init may take to end the tree, before the wall does it.
const endTimeout = 5 * time.Second

// outside returns the path below p.root of one of the sandbox's that holds no link.
func (p *process) outside(inside string) string {
	if p.view != nil {
		inside, _ = p.view.Outside(inside)
	}
	return inside
}

// watchedInView returns the calls that the watcher is to be shown.
func (p *process) watchedInView() []int {
	if p.spec.Watch {
		return watch.Calls()
	} else if len(p.spec.Reserved) > 0 && p.spec.Rules == nil {
		return watch.Creating()
	}
	return nil
}

func (p *process) viewProgram() []byte { return filter.View(broker.ViewCalls(), p.wall.View.Pass) }

// openLine returns init's end.
func (p *process) openLine() (int, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	if p.line = (&broker.Line{FD: pair[0]}); p.watcher != nil {
		p.protection.Watched = p.spec.Watch
		p.watcher.Follow(p.gateway)
	}
	p.serving.Go(func() { p.line.Serve(answerer{p}) })
	return pair[1], nil
}

// answerer implements broker.Supervisor.
type answerer struct{ p *process }

func (a answerer) Observe(thread, number int, args [6]uint64) error {
	return a.p.watcher.Observe(thread, number, args)
}
func (a answerer) Join(socket int, to netip.AddrPort) error { return a.p.gateway.Join(socket, to) }
func (a answerer) Aim(socket int, to netip.AddrPort) error  { return a.p.gateway.Aim(socket, to) }

// endInView has init end the tree, since only it can collect the orphans.
func (p *process) endInView() {
	p.ending.Do(func() {
		late := time.AfterFunc(endTimeout, p.wall.Kill)
		go func() {
			<-p.wall.Ended
			late.Stop()
		}()
		_ = p.conn.Send(initproc.Message{Kind: initproc.End})
	})
}

// ports maps those on which the command listens to the real ones.
func (p *process) ports() (map[int]int, error) {
	if reply, ok := p.ask(initproc.Message{Kind: initproc.Ports}); ok {
		return reply.Ports, nil
	}
	return nil, errEnded
}

func (p *process) listeningInView() ([]int, error) {
	ports, err := p.ports()
	return slices.Sorted(maps.Keys(ports)), err
}

func (p *process) dialInView(ctx context.Context, port int) (net.Conn, error) {
	ports, err := p.ports()
	if err != nil {
		return nil, err
	} else if ports[port] == 0 {
		return nil, unix.ECONNREFUSED
	}
	return new(net.Dialer).DialContext(ctx, "tcp4", "127.0.0.1:"+strconv.Itoa(ports[port]))
}

// processBackstop is RLIMIT_NPROC where it counts all of the user's threads. It leaves room for those to grow.
func processBackstop(limit int, loadavg string) uint64 {
	const room = 4096
	_, rest, _ := strings.Cut(loadavg, "/")
	threads, _, _ := strings.Cut(rest, " ")
	return uint64(number(threads)) + uint64(limit) + room
}
