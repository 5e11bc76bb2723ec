package broker

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/view"
)

// View is what a broker needs to stand in for namespaces.
type View struct {
	view.Plan
	Line int // see Line
	// Starting is called with the command's process, before it runs any of its own code.
	Starting func(pid int) error
}

// viewing is the state of a broker with a view.
type viewing struct {
	mounts     *view.View
	started    bool
	ending     atomic.Bool
	redirected map[uint32]uint64 // by thread, the address of the path that it has been sent to run
	scratchAt  uint64            // the next free offset in a process's scratch memory
	terminals  map[string]int    // handles of those that the command made, by path
	sockets    socketTable
}

func (b *Broker) prepareView() {
	b.mounts, b.redirected, b.terminals = view.New(b.View.Mounts), map[uint32]uint64{}, map[string]int{}
	b.sockets.byInode = map[uint64]*socket{}
}

// ViewCalls are the system calls that a broker with a view must be handed, beyond those that filter.View adds.
func ViewCalls() []int {
	calls := append(append(Calls(), SingleCalls()...),
		unix.SYS_OPENAT, unix.SYS_OPENAT2, unix.SYS_STATFS, unix.SYS_FCHOWN, unix.SYS_GETCWD, unix.SYS_UNAME,
		unix.SYS_CHDIR, unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_INOTIFY_ADD_WATCH,
		unix.SYS_SOCKET, unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_CONNECT, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME,
		unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_RECVMSG, unix.SYS_RECVMMSG,
		unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
		unix.SYS_PIDFD_OPEN, unix.SYS_SETPRIORITY, unix.SYS_IOPRIO_SET, unix.SYS_SETSID, unix.SYS_SETPGID)
	return append(calls, legacyViewCalls...)
}

func (c *call) handleInView() error {
	switch c.number {
	case unix.SYS_OPENAT2:
		return c.openat2()
	case unix.SYS_READLINKAT:
		return c.readlinkInView(c.at(0, noFollow|unix.AT_EMPTY_PATH), c.args[2], c.int(3))
	case unix.SYS_STATFS:
		return c.statfs()
	case unix.SYS_GETXATTR, unix.SYS_LISTXATTR:
		return c.attributesInView(c.path(0, 0), c.number == unix.SYS_GETXATTR)
	case unix.SYS_LGETXATTR, unix.SYS_LLISTXATTR:
		return c.attributesInView(c.path(0, noFollow), c.number == unix.SYS_LGETXATTR)
	case unix.SYS_UTIMENSAT:
		return c.setTimesInView(c.atOrDescriptor(c.int(3)), c.args[2], nanoseconds)
	case unix.SYS_FCHOWN:
		return c.chownInView(c.descriptor(), 1)
	case unix.SYS_FCHOWNAT:
		return c.chownInView(c.at(0, c.int(4)), 2)
	case unix.SYS_GETCWD:
		return c.getcwd()
	case unix.SYS_UNAME:
		return c.uname()
	case unix.SYS_IOCTL:
		return c.describeInterface()
	case unix.SYS_CHDIR:
		return c.chdir()
	case unix.SYS_INOTIFY_ADD_WATCH:
		return c.addWatch()
	case unix.SYS_EXECVE:
		return c.exec(c.path(0, 0), c.args[1], c.args[2])
	case unix.SYS_EXECVEAT:
		return c.exec(c.at(0, c.int(4)), c.args[2], c.args[3])
	case unix.SYS_SOCKET, unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_CONNECT, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME,
		unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG:
		return c.handleSocket()
	}
	if handled, err := c.handleProcess(); handled {
		return err
	}
	return c.handleLegacyInView()
}

// atOrDescriptor is for a call that takes a null path to mean its descriptor.
func (c *call) atOrDescriptor(flags int) arg {
	if c.args[1] == 0 {
		return c.descriptor()
	}
	return c.at(0, flags)
}
