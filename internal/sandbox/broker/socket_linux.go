package broker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
)

// The kernel is never left to connect: another thread could swap the address, or the socket, after the check.
// The broker connects its own copy of the socket, to the very file that it judged.

// SocketsUsable reports whether a broker without a view can get a copy of the command's sockets.
var SocketsUsable = sync.OnceValue(func() bool {
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return false
	}
	defer unix.Close(self)
	fd, err := unix.PidfdGetfd(self, self, 0)
	return err == nil && unix.Close(fd) == nil
})

// address is a socket address as the kernel takes it.
type address []byte

func (a address) family() int {
	if len(a) < 2 {
		return -1
	}
	return int(binary.NativeEndian.Uint16(a))
}

// path returns a Unix socket's path, or "" for any other address.
func (a address) path() string {
	if a.family() != unix.AF_UNIX {
		return ""
	}
	name, _, _ := bytes.Cut(a[2:], []byte{0})
	return string(name)
}

func pathAddress(path string) address {
	return append(append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), path...), 0)
}

// use makes bind or connect.
func (a address) use(call uintptr, socket int) error {
	if _, _, errno := unix.Syscall(call, uintptr(socket), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno != 0 {
		return errno
	}
	return nil
}

// address copies one from the caller.
func (c *call) address(at, size uint64) (address, error) {
	const largest = 128 // struct sockaddr_storage
	if size = uint64(uint32(size)); size < 2 || size > largest {
		return nil, unix.EINVAL
	}
	a := make(address, size)
	return a, c.read(a, at)
}

// callersSocket returns a copy of the socket in the first argument.
func (c *call) callersSocket() (int, error) {
	if fd, err := c.copyOf(c.int(0)); err == nil {
		return fd, nil
	}
	// Before Linux 6.9, only a whole process can be named.
	process, _ := strconv.Atoi(c.status("Tgid"))
	pidfd, err := c.hold(unix.PidfdOpen(process, 0))
	if err != nil {
		return -1, err
	}
	return c.hold(unix.PidfdGetfd(pidfd, c.int(0), 0))
}

func (c *call) bind() error {
	to, err := c.address(c.args[1], c.args[2])
	if err != nil || to.path() == "" {
		return errContinue // a socket that gets a path by a race is not taken for the command's own
	}
	socket, err := c.callersSocket()
	if err != nil {
		return err
	}
	// By the caller's own spelling, which programs read back and pass on.
	return c.bindPath(to.path(), func(*place) error {
		from, err := c.start(unix.AT_FDCWD, ".")
		if err == nil {
			err = unix.Fchdir(from)
		}
		if err != nil {
			return err
		}
		return to.use(unix.SYS_BIND, socket)
	})
}

// bindPath judges a new socket's path, has it made, and notes it as the command's own.
func (c *call) bindPath(path string, bind func(*place) error) error {
	p, err := c.find(arg{dir: unix.AT_FDCWD, flags: noFollow}, path, byName)
	switch {
	case err != nil:
		return err
	case p.exists():
		return unix.EADDRINUSE
	case p.single != nil:
		return c.refuse(p.path, filerule.Outside)
	}
	// Nothing is lost with a socket, so it may lie where a file would vanish.
	if c.verdict(p, newFile(unix.S_IFSOCK)).Area.Access == filerule.Closed {
		err = c.checkWritable(p)
	} else {
		err = c.mayChange(p, newFile(unix.S_IFSOCK))
	}
	if err == nil {
		err = c.takeUmask()
	}
	if err == nil {
		err = bind(p)
	}
	if err == nil && unix.Fstatat(p.dir, p.name, &p.stat, noFollow) == nil {
		c.made[idOf(&p.stat)] = birthOf(p.dir, p.name)
	}
	return err
}

func (c *call) connect() error {
	socket, err := c.callersSocket()
	if err != nil {
		return err
	}
	to, err := c.address(c.args[1], c.args[2])
	if err == nil && to.path() != "" {
		to, err = c.reachable(to.path())
	}
	if err != nil {
		return err
	}
	return c.connectCopy(socket, to)
}

// reachable returns an address for the socket at a path, if the command made that or was given it by name.
func (c *call) reachable(path string) (address, error) {
	p, err := c.find(arg{dir: unix.AT_FDCWD}, path, existing)
	if err != nil {
		return nil, err
	}
	held := pathAddress(throughProc(p.file))
	switch {
	case !p.is(unix.S_IFSOCK):
		return nil, unix.ECONNREFUSED
	case c.isMade(p), slices.Contains(c.Sockets, p.path):
		return held, nil
	case isStale(held):
		return nil, unix.ECONNREFUSED // as one from an earlier run is, which programs then replace
	}
	return nil, c.refuse(p.path, filerule.Pipe)
}

// isStale reports whether no socket is bound to a file. Its owner, if it has one, notices nothing.
func isStale(file address) bool {
	probe, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(probe)
	return errors.Is(file.use(unix.SYS_CONNECT, probe), unix.ECONNREFUSED)
}

// connectCopy connects without blocking.
func (c *call) connectCopy(socket int, to address) error {
	flags, err := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	if err != nil {
		return err
	} else if flags&unix.O_NONBLOCK != 0 {
		return to.use(unix.SYS_CONNECT, socket)
	}
	_, _ = unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags|unix.O_NONBLOCK)
	if err = to.use(unix.SYS_CONNECT, socket); errors.Is(err, unix.EINPROGRESS) {
		err = to.use(unix.SYS_CONNECT, socket) // on a loopback it is done by now, unless a backlog is full
	}
	_, _ = unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags)
	if (errors.Is(err, unix.EALREADY) || errors.Is(err, unix.EAGAIN)) && c.blocks(socket, unix.SO_SNDTIMEO) {
		return errLater
	}
	return err
}

// datagramPair gives sockets that keep messages apart just as well, but ignore any address that is sent to.
func (c *call) datagramPair() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|c.int(1)&unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	c.held = append(c.held, pair[:]...)
	var theirs [2]int32
	for i, fd := range pair {
		request := addition{id: c.id, source: uint32(fd), newFlags: uint32(c.int(1) & unix.SOCK_CLOEXEC)}
		n, errno := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
		if errno != 0 {
			return errno
		}
		theirs[i] = int32(n)
	}
	return put(c, &theirs, c.args[3])
}
