package gateway

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
)

// A gateway with no namespace listens nowhere, as any program of this machine could connect to it. It keeps
// the same table of ports, and is handed each socket that the sandbox wants to have connected.

const joinTimeout = 5 * time.Second

// Join connects a TCP socket of the sandbox's to the gateway, as if to an address. The caller keeps the socket.
func (g *Gateway) Join(socket int, to netip.AddrPort) error {
	at := endpointOf("tcp", to)
	where := g.destinationOf(at.AddrPort)
	if !g.takes(at) {
		// A client of "localhost" that is refused on ::1 goes on to 127.0.0.1, where it may be served.
		if g.cfg.Mode == AllowList && at.Addr() != netip.IPv6Loopback() && !g.permits(where) {
			g.deny(where.event(evidence.EventDenied, "tcp"), NotAllowed)
		}
		return unix.ECONNREFUSED
	}
	conn, err := pairWith(socket, joinTimeout)
	if err != nil {
		return err
	}
	g.admit(conn, where)
	return nil
}

// takes reports whether the table of ports has an endpoint, and counts the connection that it expected.
func (g *Gateway) takes(at endpoint) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, at := range []endpoint{at, at.wildcard()} {
		if l := g.ports.open[at]; l != nil {
			g.ports.arrived(at, l)
			return true
		}
	}
	return false
}

// pairWith connects a socket to a new one, through a port that is open only meanwhile.
func pairWith(socket int, limit time.Duration) (*net.TCPConn, error) {
	door, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: loopback4.AsSlice()})
	if err != nil {
		return nil, err
	}
	defer door.Close()
	to := door.Addr().(*net.TCPAddr).AddrPort()
	if family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); family == unix.AF_INET6 {
		to = netip.AddrPortFrom(netip.AddrFrom16(to.Addr().As16()), to.Port())
	}
	_, address := sockaddr(to)
	flags, _ := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	_, _ = unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags|unix.O_NONBLOCK)
	defer func() { _, _ = unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags) }()
	if err := unix.Connect(socket, address); err != nil && !errors.Is(err, unix.EINPROGRESS) {
		disconnect(socket)
		return nil, err
	}
	_ = door.SetDeadline(time.Now().Add(limit))
	for own := localAddress(socket); ; {
		conn, err := door.AcceptTCP()
		if err != nil {
			disconnect(socket)
			return nil, unix.ETIMEDOUT
		}
		if from := conn.RemoteAddr().(*net.TCPAddr).AddrPort(); from.Addr().Unmap() == own.Addr() &&
			from.Port() == own.Port() {
			_ = unix.Connect(socket, address) // only now does the kernel count it as connected
			return conn, nil
		}
		reset(conn)
	}
}

// disconnect ends a pending connect. The kernel would try it again later, when any program may have the port.
func disconnect(socket int) {
	nowhere := unix.RawSockaddr{Family: unix.AF_UNSPEC}
	_, _, _ = unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&nowhere)), unsafe.Sizeof(nowhere))
}

func localAddress(socket int) netip.AddrPort {
	switch at, _ := unix.Getsockname(socket); at := at.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(at.Addr), uint16(at.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(at.Addr).Unmap(), uint16(at.Port))
	}
	return netip.AddrPort{}
}

// aimed is the far end of a SOCK_SEQPACKET pair that the sandbox takes for a UDP socket.
type aimed struct {
	in *input
	to atomic.Pointer[destination] // nil while nothing would be listening there
}

// Aim takes what comes out of a socket from now on as datagrams to an address. The caller keeps the socket.
func (g *Gateway) Aim(socket int, to netip.AddrPort) error {
	var stat unix.Stat_t
	if err := unix.Fstat(socket, &stat); err != nil {
		return err
	}
	var where *destination
	if at := endpointOf("udp", to); g.takes(at) {
		where = new(g.destinationOf(at.AddrPort))
	}
	if known, ok := g.aimed.Load(stat.Ino); ok {
		a := known.(*aimed)
		for deadline := time.Now().Add(settleLimit); !a.in.quiet() && time.Now().Before(deadline); {
			time.Sleep(50 * time.Microsecond) // what was sent before goes where it was meant to
		}
		a.to.Store(where)
		return nil
	}
	fd, err := unix.FcntlInt(uintptr(socket), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	far := pollable(fd)
	a := &aimed{in: g.inputs.add(far)}
	a.to.Store(where)
	g.aimed.Store(stat.Ino, a)
	g.workers.Go(func() {
		defer g.aimed.Delete(stat.Ino)
		g.receiveAimed(far, a)
	})
	return nil
}

func (g *Gateway) receiveAimed(far *os.File, a *aimed) {
	defer context.AfterFunc(g.ctx, func() { _ = far.Close() })()
	defer far.Close()
	defer a.in.remove()
	for a.in.await() == nil {
		var data []byte
		err := withDescriptor(a.in.raw, func(fd int) error {
			size, _, err := unix.Recvfrom(fd, nil, unix.MSG_PEEK|unix.MSG_TRUNC)
			ended := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}
			if n, _ := unix.Poll(ended, 0); err != nil || size == 0 && n > 0 {
				return net.ErrClosed
			}
			data = make([]byte, size)
			_, _, err = unix.Recvfrom(fd, data, 0)
			return err
		})
		if err != nil {
			return
		}
		if to := a.to.Load(); to != nil {
			g.received(data, *to, func(answer []byte) {
				_ = withDescriptor(a.in.raw, func(fd int) error { return unix.Send(fd, answer, unix.MSG_NOSIGNAL) })
			})
		}
	}
}
