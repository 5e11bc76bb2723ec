package broker

import (
	"errors"
	"net/netip"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Supervisor is what a broker with a view asks of the process that has the record and the gateway.
// The sockets stay the caller's.
type Supervisor interface {
	// Observe is shown a call before it is made. Its error is the call's.
	Observe(thread, number int, args [6]uint64) error
	// Join connects a TCP socket as if to an address.
	Join(socket int, to netip.AddrPort) error
	// Aim says where the datagrams that come out of a socket are meant to go from now on.
	Aim(socket int, to netip.AddrPort) error
}

// question is a call of one of Supervisor's methods. Both ends are the same binary.
type question struct {
	method, port uint16
	address      [16]byte
	notification
}

const (
	observe = iota
	join
	aim
)

// ask waits for the supervisor's answer. If that is gone, the call fails.
func (c *call) ask(method uint16, socket int, to netip.AddrPort) error {
	q := question{method, to.Port(), to.Addr().As16(), c.notification}
	var rights []byte
	if socket >= 0 {
		rights = unix.UnixRights(socket)
	}
	var errno unix.Errno
	if unix.Sendmsg(c.View.Line, bytesOf(&q), rights, nil, unix.MSG_NOSIGNAL) != nil {
		return unix.EIO
	} else if n, _ := unix.Read(c.View.Line, bytesOf(&errno)); n <= 0 {
		return unix.EIO
	} else if errno != 0 {
		return errno
	}
	return nil
}

func (c *call) observe() error {
	if c.View == nil || !slices.Contains(c.View.Watched, int(c.number)) || c.isRedirected() {
		return nil
	}
	return c.ask(observe, -1, netip.AddrPort{})
}

// Line is the supervisor's end of a blocking SOCK_SEQPACKET pair, whose other end is View.Line.
type Line struct {
	FD   int
	busy atomic.Bool
}

// Serve answers until the broker is gone.
func (l *Line) Serve(s Supervisor) {
	rights := make([]byte, unix.CmsgSpace(4))
	for ready := []unix.PollFd{{Fd: int32(l.FD), Events: unix.POLLIN}}; ; l.busy.Store(false) {
		if _, err := unix.Poll(ready, -1); err != nil {
			continue
		}
		l.busy.Store(true)
		var q question
		n, size, _, _, err := unix.Recvmsg(l.FD, bytesOf(&q), rights, unix.MSG_CMSG_CLOEXEC)
		if n <= 0 || err != nil {
			return
		}
		err = q.putTo(s, rights[:size])
		errno, known := errors.AsType[unix.Errno](err)
		if err != nil && !known {
			errno = unix.EIO
		}
		_ = unix.Send(l.FD, bytesOf(&errno), unix.MSG_NOSIGNAL)
	}
}

func (q *question) putTo(s Supervisor, rights []byte) error {
	if q.method == observe {
		return s.Observe(int(q.thread), int(q.number), q.args)
	}
	parts, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(parts) == 0 {
		return unix.EMFILE
	}
	sockets, err := unix.ParseUnixRights(&parts[0])
	if err != nil || len(sockets) == 0 {
		return unix.EMFILE
	}
	defer unix.Close(sockets[0])
	to := netip.AddrPortFrom(netip.AddrFrom16(q.address).Unmap(), q.port)
	if q.method == join {
		return s.Join(sockets[0], to)
	}
	return s.Aim(sockets[0], to)
}

// Close is called once Serve has returned.
func (l *Line) Close() { unix.Close(l.FD) }

// Idle reports whether no question waits for its answer.
func (l *Line) Idle() bool {
	queued, err := unix.Poll([]unix.PollFd{{Fd: int32(l.FD), Events: unix.POLLIN}}, 0)
	return err == nil && queued == 0 && !l.busy.Load()
}
