package supervisor

import (
	"slices"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/initproc"
)

// Stock is sockets of the sandbox's network namespace, each with its domain, type and protocol.
type Stock struct {
	Kinds [][3]int
	FDs   []int
}

func (p *process) startGateway() (err error) {
	var open gateway.SocketFunc
	if p.view == nil {
		open = p.socket
	}
	p.gateway, err = gateway.Start(p.spec.Network, open, p.emitNetwork)
	p.stocking.Lock()
	defer p.stocking.Unlock()
	for _, fd := range p.wall.Stock.FDs {
		_ = unix.Close(fd) // a raw socket that nobody reads would fill up
	}
	if p.wall.Stock = (Stock{}); err != nil {
		return &sandbox.UnavailableError{Wall: p.protection.Wall, Cause: "its network cannot be set up: " + err.Error()}
	}
	return nil
}

func (p *process) takeFromStock(kind [3]int) (fd int, ok bool) {
	p.stocking.Lock()
	defer p.stocking.Unlock()
	s := &p.wall.Stock
	i := slices.Index(s.Kinds, kind)
	if i < 0 {
		return -1, false
	}
	fd = s.FDs[i]
	s.Kinds, s.FDs = slices.Delete(s.Kinds, i, i+1), slices.Delete(s.FDs, i, i+1)
	return fd, true
}

// socket makes a socket in the sandbox's network namespace.
func (p *process) socket(domain, typ, proto int) (int, error) {
	if fd, ok := p.takeFromStock([3]int{domain, typ, proto}); ok {
		return fd, nil
	}
	reply, ok := p.ask(initproc.Message{Kind: initproc.Socket, Socket: []int{domain, typ, proto}})
	switch {
	case ok && len(reply.FDs) == 1:
		return reply.FDs[0], nil
	case ok && reply.Errno != 0:
		return -1, unix.Errno(reply.Errno)
	}
	return -1, errEnded
}
