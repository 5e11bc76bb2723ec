package broker

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"net/netip"
	"strconv"

	"golang.org/x/sys/unix"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func (c *call) handleSocket() error {
	c.sockets.Lock()
	defer c.sockets.Unlock()
	if c.number == unix.SYS_SOCKET {
		return c.newSocket()
	}
	s, err := c.known()
	if err != nil {
		return err
	}
	switch c.number {
	case unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME:
		return c.tellName(s)
	case unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG:
		return c.send(s)
	case unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG:
		return c.receiveDatagram(s)
	case unix.SYS_LISTEN:
		return c.listen(s)
	}
	to, err := c.address(c.args[1], c.args[2])
	switch {
	case err != nil:
		return err
	case (s == nil || s.copy < 0) && c.number == unix.SYS_CONNECT:
		return unix.EISCONN
	case s == nil || s.copy < 0:
		return unix.EINVAL
	case c.number == unix.SYS_BIND:
		return c.bindInView(s, to)
	case s.datagrams:
		return c.connectDatagrams(s, to)
	}
	return c.connectInView(s, to)
}

func (c *call) newSocket() (err error) {
	const kindMask, unswept = 0xf, 32
	if len(c.sockets.byInode) >= min(c.sockets.sweepAt+unswept, maxSockets) {
		if c.sweep(); len(c.sockets.byInode) >= maxSockets {
			return unix.ENFILE
		}
	}
	kind, flags := c.int(1)&kindMask, c.int(1)&unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC
	s := &socket{family: c.int(0), datagrams: kind != unix.SOCK_STREAM && c.int(0) != unix.AF_UNIX, copy: -1, far: -1}
	switch {
	case s.datagrams && c.int(2) != 0 && c.int(2) != unix.IPPROTO_UDP:
		return unix.EACCES
	case s.datagrams:
		err = s.makePair(flags)
	default:
		if s.copy, err = unix.Socket(s.family, kind|flags, c.int(2)); err == nil && s.family == unix.AF_INET6 {
			err = unix.SetsockoptInt(s.copy, unix.SOL_IPV6, unix.IPV6_V6ONLY, 0) // every real address is 127.0.0.1
		}
	}
	var stat unix.Stat_t
	theirs := -1
	if err == nil && unix.Fstat(s.copy, &stat) == nil {
		theirs, err = unix.FcntlInt(uintptr(s.copy), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err != nil {
		s.letGo()
		return err
	}
	c.sockets.byInode[stat.Ino] = s
	return c.give(theirs, c.int(1)&unix.SOCK_CLOEXEC)
}

func (c *call) tellName(s *socket) error {
	if s == nil {
		return errContinue
	}
	name := s.local
	if c.number == unix.SYS_GETPEERNAME {
		name = s.peer
	}
	switch {
	case name != nil:
		return c.putAddress(name, c.args[1], c.args[2])
	case s.datagrams:
		return unix.ENOTCONN
	}
	return errContinue
}

// putAddress copies as much of an address as the caller has room for, and its whole size.
func (c *call) putAddress(a address, at, sizeAt uint64) error {
	var room uint32
	if err := c.read(bytesOf(&room), sizeAt); err != nil {
		return err
	} else if err := c.write(a[:min(len(a), int(room))], at); err != nil {
		return err
	}
	return c.write(binary.NativeEndian.AppendUint32(nil, uint32(len(a))), sizeAt)
}

func (c *call) bindInView(s *socket, to address) (err error) {
	at := to.internet()
	switch {
	case s.family == unix.AF_NETLINK:
		return nil
	case s.family != to.family(), s.family != unix.AF_UNIX && !at.IsValid():
		return unix.EINVAL
	case s.family == unix.AF_UNIX:
		return c.bindUnix(s, to)
	case s.datagrams:
		if at.Port() == 0 {
			at = netip.AddrPortFrom(at.Addr(), s.local.internet().Port())
		}
		s.local = s.addressOf(at.Addr(), int(at.Port()))
		return nil
	}
	clashes := func(other netip.AddrPort) bool {
		a, b := at.Addr(), other.Addr()
		return other.Port() == at.Port() && a.Is4() == b.Is4() && (a == b || a.IsUnspecified() || b.IsUnspecified())
	}
	if len(c.bound(clashes)) > 0 {
		return unix.EADDRINUSE
	}
	return s.bindTCP(at)
}

// bindTCP takes any free port of this machine's loopback, whatever the command asked for.
func (s *socket) bindTCP(at netip.AddrPort) error {
	if err := s.addressOf(loopback, 0).use(unix.SYS_BIND, s.copy); err != nil {
		return err
	}
	s.findPort()
	if s.local = s.addressOf(at.Addr(), int(at.Port())); at.Port() == 0 {
		s.local = s.addressOf(at.Addr(), s.port)
	}
	return nil
}

func (c *call) bindUnix(s *socket, to address) (err error) {
	// From its folder, since a path on this machine could be too long for an address.
	bindAt := func(dir int, name string) error {
		if err := unix.Fchdir(dir); err != nil {
			return err
		}
		return pathAddress(name).use(unix.SYS_BIND, s.copy)
	}
	if to.path() != "" {
		err = c.bindPath(to.path(), func(p *place) error { return bindAt(p.dir, p.name) })
		to = pathAddress(to.path())
	} else {
		if len(to) == 2 { // it asks for any name
			to = strconv.AppendUint(append(to, 0), c.id, 36)
		}
		dir, name := c.abstractFile(to)
		if isStale(pathAddress(throughProc(dir) + "/" + name)) {
			_ = unix.Unlinkat(dir, name, 0)
		}
		err = bindAt(dir, name)
	}
	if err == nil {
		s.local = to
	}
	return err
}

// abstractFile returns the file that stands for an abstract name. Real ones are shared with the whole machine.
func (c *call) abstractFile(to address) (dir int, name string) {
	sum := fnv.New64a()
	sum.Write(to)
	dir, _ = c.hold(unix.Open(c.View.Storage, pathOnly, 0))
	return dir, "socket-" + strconv.FormatUint(sum.Sum64(), 36)
}

// leastBacklog keeps a burst of connections from failing, as none may be left waiting. See connectOwn.
const leastBacklog = 1024

func (c *call) listen(s *socket) error {
	switch {
	case s == nil, s.copy < 0 && !s.listening:
		return unix.EINVAL
	case s.copy < 0:
		return nil
	case s.datagrams:
		return unix.EOPNOTSUPP
	case s.family != unix.AF_UNIX && s.local == nil:
		// Unbound, it would listen on every address of this machine.
		if err := s.bindTCP(netip.AddrPortFrom(s.anyAddress(), 0)); err != nil {
			return err
		}
	}
	backlog := uint32(c.int(1))
	if s.family != unix.AF_UNIX {
		backlog = max(backlog, leastBacklog)
	}
	if err := unix.Listen(s.copy, int(backlog)); err != nil {
		return err
	}
	if s.listening = true; s.family == unix.AF_UNIX {
		s.letGo()
	}
	return nil
}

func (s *socket) anyAddress() netip.Addr {
	if s.family == unix.AF_INET {
		return netip.IPv4Unspecified()
	}
	return netip.IPv6Unspecified()
}

func (c *call) connectInView(s *socket, to address) (err error) {
	switch at := to.internet(); {
	case s.listening:
		return unix.EISCONN
	case s.family != to.family(), s.family != unix.AF_UNIX && !at.IsValid():
		return unix.EAFNOSUPPORT
	case s.family != unix.AF_UNIX:
		err, to = c.connectTCP(s, at), s.addressOf(at.Addr(), int(at.Port()))
	case to.path() == "":
		dir, name := c.abstractFile(to)
		if err = c.connectCopy(s.copy, pathAddress(throughProc(dir)+"/"+name)); errors.Is(err, unix.ENOENT) {
			err = unix.ECONNREFUSED
		}
	default:
		var held address
		if held, err = c.reachable(to.path()); err == nil {
			err, to = c.connectCopy(s.copy, held), pathAddress(to.path())
		}
	}
	if err == nil {
		s.peer = to
		s.letGo()
	}
	return err
}

// connectTCP leads to one of the command's own ports, or else to the gateway.
func (c *call) connectTCP(s *socket, to netip.AddrPort) error {
	own := c.bound(func(at netip.AddrPort) bool { return isLocal(to.Addr()) && at.Port() == to.Port() })
	for _, other := range own {
		at := other.local.internet().Addr()
		sameKind := at.Is4() == to.Addr().Is4()
		if other.accepts() &&
			(at == to.Addr() || at == netip.IPv6Unspecified() || sameKind && (at.IsUnspecified() || to.Addr().IsUnspecified())) {
			return c.connectOwn(s, other)
		}
	}
	return c.ask(join, s.copy, to)
}

// connectOwn leaves no connect pending. The kernel would try it again later, when any program may have the port.
func (c *call) connectOwn(s, listener *socket) error {
	const patience = 100 // milliseconds; only a dropped packet takes so long
	pending := func(err error) bool {
		return errors.Is(err, unix.EINPROGRESS) || errors.Is(err, unix.EALREADY) || errors.Is(err, errLater)
	}
	port := listener.port
	to := s.addressOf(loopback, port)
	err := c.connectCopy(s.copy, to)
	if pending(err) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.copy), Events: unix.POLLOUT}}, patience)
		err = c.connectCopy(s.copy, to)
	}
	if err == nil {
		if listener.accepts() && listener.port == port {
			return nil
		}
		err = unix.ECONNREFUSED
	}
	_ = make(address, unix.SizeofSockaddrInet4).use(unix.SYS_CONNECT, s.copy) // AF_UNSPEC disconnects
	switch {
	case !pending(err):
		return err
	case c.blocks(s.copy, unix.SO_SNDTIMEO):
		return errLater
	}
	return unix.EAGAIN
}
