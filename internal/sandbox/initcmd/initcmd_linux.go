package initcmd

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Env is all that init gets. It never has the caller's variables, which could be read from /proc inside.
func Env() []string { return []string{"GOMAXPROCS=1"} }

// InNamespaces returns the attributes of an init that makes its own mounts, less its user.
func InNamespaces() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		// What init needs to build the sandbox; exec would otherwise take them away.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_SETPCAP},
	}
}

// NewControl returns the two ends of a control socket: the supervisor's, and init's.
func NewControl() (ours int, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	// Blocked in a call, the receiver would hold up whom it has just answered, until Go's monitor notices.
	err = errors.Join(unix.SetNonblock(pair[0], true), unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1))
	if err != nil {
		_, _ = unix.Close(pair[0]), unix.Close(pair[1])
		return 0, nil, err
	}
	return pair[0], os.NewFile(uintptr(pair[1]), "control"), nil
}

// MemoryFile returns a nameless file that holds data, ready to be read.
func MemoryFile(data []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("belljar", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "memory")
	if _, err := file.WriteAt(data, 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
