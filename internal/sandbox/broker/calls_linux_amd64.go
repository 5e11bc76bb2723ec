package broker

import "golang.org/x/sys/unix"

var (
	legacyCalls = []int{
		unix.SYS_OPEN, unix.SYS_CREAT, unix.SYS_MKDIR, unix.SYS_MKNOD, unix.SYS_SYMLINK, unix.SYS_UNLINK,
		unix.SYS_RMDIR, unix.SYS_LINK, unix.SYS_RENAME, unix.SYS_CHMOD, unix.SYS_ACCESS, unix.SYS_STAT,
	}
	legacySingleCalls = []int{unix.SYS_LSTAT, unix.SYS_READLINK, unix.SYS_CHOWN, unix.SYS_LCHOWN}
	legacyViewCalls   = []int{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
)

func (c *call) handleLegacy() error {
	switch c.number {
	case unix.SYS_OPEN:
		return c.open(c.path(0, 0), c.int(1), uint32(c.args[2]))
	case unix.SYS_CREAT:
		return c.open(c.path(0, 0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, uint32(c.args[1]))
	case unix.SYS_MKDIR:
		return c.mkdir(c.path(0, noFollow), uint32(c.args[1]))
	case unix.SYS_MKNOD:
		return c.mknod(c.path(0, noFollow), uint32(c.args[1]))
	case unix.SYS_SYMLINK:
		return c.symlink(c.args[0], c.path(1, noFollow))
	case unix.SYS_UNLINK:
		return c.remove(c.path(0, noFollow), 0)
	case unix.SYS_RMDIR:
		return c.remove(c.path(0, noFollow), unix.AT_REMOVEDIR)
	case unix.SYS_LINK:
		return c.link(c.path(0, noFollow), c.path(1, noFollow))
	case unix.SYS_RENAME:
		return c.rename(c.path(0, noFollow), c.path(1, noFollow), 0)
	case unix.SYS_CHMOD:
		return c.chmod(c.path(0, 0), c.args[1])
	case unix.SYS_ACCESS:
		return c.access(c.path(0, 0), c.int(1))
	case unix.SYS_STAT:
		return c.stat(c.path(0, 0), c.args[1])
	case unix.SYS_READLINK:
		return c.readlink(c.path(0, noFollow))
	case unix.SYS_CHOWN:
		return c.chown(c.path(0, 0), c.int(1), c.int(2))
	case unix.SYS_LCHOWN:
		return c.chown(c.path(0, noFollow), c.int(1), c.int(2))
	case unix.SYS_LSTAT:
		return c.stat(c.path(0, noFollow), c.args[1])
	}
	return unix.ENOSYS
}

func (c *call) handleLegacyInView() error {
	switch c.number {
	case unix.SYS_READLINK:
		return c.readlinkInView(c.path(0, noFollow), c.args[1], c.int(2))
	case unix.SYS_CHOWN:
		return c.chownInView(c.path(0, 0), 1)
	case unix.SYS_LCHOWN:
		return c.chownInView(c.path(0, noFollow), 1)
	case unix.SYS_UTIME:
		return c.setTimesInView(c.path(0, 0), c.args[1], seconds)
	case unix.SYS_UTIMES:
		return c.setTimesInView(c.path(0, 0), c.args[1], microseconds)
	case unix.SYS_FUTIMESAT:
		return c.setTimesInView(c.atOrDescriptor(0), c.args[2], microseconds)
	}
	return c.handleCommon()
}
