package broker

import "golang.org/x/sys/unix"

// Calls are the system calls that a broker must be handed, beyond openat and a plain newfstatat.
func Calls() []int {
	return append([]int{
		unix.SYS_TRUNCATE, unix.SYS_MKDIRAT, unix.SYS_MKNODAT, unix.SYS_SYMLINKAT, unix.SYS_UNLINKAT,
		unix.SYS_LINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
		unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2,
	}, legacyCalls...)
}

// SingleCalls must be handed over too where a file is granted alone for writing, or missing files are reported.
// They are frequent, so only there.
func SingleCalls() []int {
	return append([]int{
		unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_UTIMENSAT, unix.SYS_READLINKAT, unix.SYS_FCHOWNAT,
		unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_GETXATTR, unix.SYS_LGETXATTR,
	}, legacySingleCalls...)
}

// arg is a path as the caller gave it.
type arg struct {
	dir     int    // a descriptor of the caller's, or AT_FDCWD
	address uint64 // of the path
	flags   int    // AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH and byDescriptor count
}

const (
	noFollow     = unix.AT_SYMLINK_NOFOLLOW
	byDescriptor = 1 << 30 // the call takes no path
)

func (c *call) int(i int) int { return int(int32(c.args[i])) }

// at is for a descriptor and a path in the arguments i and i+1.
func (c *call) at(i, flags int) arg { return arg{c.int(i), c.args[i+1], flags &^ byDescriptor} }

// path is for a path alone in the argument i.
func (c *call) path(i, flags int) arg { return arg{unix.AT_FDCWD, c.args[i], flags} }

func (c *call) descriptor() arg { return arg{dir: c.int(0), flags: byDescriptor} }

func (c *call) handle() error {
	if c.View != nil {
		return c.handleInView()
	}
	return c.handleCommon()
}

func (c *call) handleCommon() error {
	switch c.number {
	case unix.SYS_BIND:
		return c.bind()
	case unix.SYS_CONNECT:
		return c.connect()
	case unix.SYS_SOCKETPAIR:
		return c.datagramPair()
	case unix.SYS_OPENAT:
		return c.open(c.at(0, 0), c.int(2), uint32(c.args[3]))
	case unix.SYS_TRUNCATE:
		return c.truncate(c.path(0, 0), int64(c.args[1]))
	case unix.SYS_MKDIRAT:
		return c.mkdir(c.at(0, noFollow), uint32(c.args[2]))
	case unix.SYS_MKNODAT:
		return c.mknod(c.at(0, noFollow), uint32(c.args[2]))
	case unix.SYS_SYMLINKAT:
		return c.symlink(c.args[0], c.at(1, noFollow))
	case unix.SYS_UNLINKAT:
		return c.remove(c.at(0, noFollow), c.int(2))
	case unix.SYS_LINKAT:
		flags := c.int(4) & unix.AT_EMPTY_PATH
		if c.int(4)&unix.AT_SYMLINK_FOLLOW == 0 {
			flags |= noFollow
		}
		return c.link(c.at(0, flags), c.at(2, noFollow))
	case unix.SYS_RENAMEAT:
		return c.rename(c.at(0, noFollow), c.at(2, noFollow), 0)
	case unix.SYS_RENAMEAT2:
		return c.rename(c.at(0, noFollow), c.at(2, noFollow), uint(c.int(4)))
	case unix.SYS_FCHMOD:
		return c.chmod(c.descriptor(), c.args[1])
	case unix.SYS_FCHMODAT:
		return c.chmod(c.at(0, 0), c.args[2])
	case unix.SYS_FCHMODAT2:
		return c.chmod(c.at(0, c.int(3)), c.args[2])
	case unix.SYS_SETXATTR:
		return c.setAttribute(c.path(0, 0))
	case unix.SYS_LSETXATTR:
		return c.setAttribute(c.path(0, noFollow))
	case unix.SYS_FSETXATTR:
		return c.setAttribute(c.descriptor())
	case unix.SYS_REMOVEXATTR:
		return c.removeAttribute(c.path(0, 0))
	case unix.SYS_LREMOVEXATTR:
		return c.removeAttribute(c.path(0, noFollow))
	case unix.SYS_FREMOVEXATTR:
		return c.removeAttribute(c.descriptor())
	case unix.SYS_NEWFSTATAT:
		return c.stat(c.at(0, c.int(3)), c.args[2])
	case unix.SYS_STATX:
		return c.statx(c.at(0, c.int(2)), c.int(3), c.args[4])
	case unix.SYS_FACCESSAT:
		return c.access(c.at(0, 0), c.int(2))
	case unix.SYS_FACCESSAT2:
		return c.access(c.at(0, c.int(3)), c.int(2))
	case unix.SYS_READLINKAT:
		return c.readlink(c.at(0, noFollow))
	case unix.SYS_FCHOWNAT:
		return c.chown(c.at(0, c.int(4)), c.int(2), c.int(3))
	case unix.SYS_LISTXATTR, unix.SYS_GETXATTR:
		return c.readAttributes(c.path(0, 0))
	case unix.SYS_LLISTXATTR, unix.SYS_LGETXATTR:
		return c.readAttributes(c.path(0, noFollow))
	case unix.SYS_UTIMENSAT:
		return c.setTimes(c.at(0, c.int(3)), c.args[2])
	}
	return c.handleLegacy()
}
