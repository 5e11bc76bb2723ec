package gateway

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func sockaddr(at netip.AddrPort) (domain int, sa unix.Sockaddr) {
	if at.Addr().Is4() {
		return unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	return unix.AF_INET6, &unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())}
}

// FirstSockets returns the arguments with which Start calls its SocketFunc under an allow list, so that they
// can be made beforehand.
func FirstSockets() [][3]int {
	return [][3]int{
		{unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE},
		{unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_TCP}, {unix.AF_INET6, unix.SOCK_RAW, unix.IPPROTO_TCP},
		{unix.AF_INET, unix.SOCK_DGRAM, 0}, {unix.AF_INET, unix.SOCK_STREAM, 0},
	}
}

// pollable hands a descriptor to Go's poller.
func pollable(fd int) *os.File {
	unix.CloseOnExec(fd)
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "gateway")
}

// bind returns a socket that listens on an endpoint inside the sandbox.
func bind(open SocketFunc, at endpoint) (*os.File, error) {
	domain, sa := sockaddr(at.AddrPort)
	typ := unix.SOCK_DGRAM
	if at.proto == "tcp" {
		typ = unix.SOCK_STREAM
	}
	fd, err := open(domain, typ, 0)
	if err != nil {
		return nil, err
	}
	if domain == unix.AF_INET6 {
		// IPv6 does not count an address as its own just because a local route covers it.
		_ = unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_FREEBIND, 1)
		_ = unix.SetsockoptInt(fd, unix.SOL_IPV6, unix.IPV6_V6ONLY, 1)
	}
	if typ == unix.SOCK_STREAM {
		err = listenOn(fd, sa, !at.Addr().IsLoopback())
	} else {
		err = unix.Bind(fd, sa)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return pollable(fd), nil
}

func listenOn(fd int, sa unix.Sockaddr, outside bool) error {
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	err := unix.Bind(fd, sa)
	if errors.Is(err, unix.EADDRINUSE) && outside {
		// The command has bound this port on its wildcard address, and would receive its own outgoing
		// connections. With TCP_REPAIR the bind succeeds anyway, and the exact address takes precedence.
		_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_REPAIR, unix.TCP_REPAIR_ON)
		err = unix.Bind(fd, sa)
	}
	if err != nil {
		return err
	}
	return unix.Listen(fd, unix.SOMAXCONN)
}

// inUse reports whether the sandbox itself listens on a loopback endpoint.
func inUse(open SocketFunc, at endpoint) bool {
	socket, err := bind(open, at)
	if err == nil {
		_ = socket.Close()
	}
	return errors.Is(err, unix.EADDRINUSE)
}

func readable(fd uintptr) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// withDescriptor runs a system call on a socket that cannot be closed meanwhile.
func withDescriptor(raw syscall.RawConn, call func(fd int) error) (err error) {
	closed := raw.Control(func(fd uintptr) { err = call(int(fd)) })
	return errors.Join(closed, err)
}

func acceptFrom(listener syscall.RawConn) (*net.TCPConn, error) {
	var fd int
	if err := withDescriptor(listener, func(l int) (err error) {
		fd, _, err = unix.Accept4(l, unix.SOCK_CLOEXEC)
		return err
	}); err != nil {
		return nil, err
	}
	if repair, _ := unix.GetsockoptInt(fd, unix.SOL_TCP, unix.TCP_REPAIR); repair != 0 {
		_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_REPAIR, unix.TCP_REPAIR_OFF_NO_WP)
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	}
	file := os.NewFile(uintptr(fd), "gateway")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.TCPConn), nil
}

// receiveFrom reads one datagram, and returns the way to answer it.
func receiveFrom(socket syscall.RawConn) (data []byte, reply func([]byte), err error) {
	var from unix.Sockaddr
	err = withDescriptor(socket, func(fd int) error {
		size, _ := unix.IoctlGetInt(fd, unix.SIOCINQ)
		data = make([]byte, size)
		_, from, err = unix.Recvfrom(fd, data, 0)
		return err
	})
	return data, func(answer []byte) {
		_ = withDescriptor(socket, func(fd int) error { return unix.Sendto(fd, answer, 0, from) })
	}, err
}

// acknowledge confirms at once what has arrived on a TCP socket.
func acknowledge(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }
