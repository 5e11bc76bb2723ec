package initcmd

import (
	"errors"
	"os"
	"syscall"
)

// The numbers of capabilities. Package unix has them too, but Go initialises that much later.
const (
	capSetGID   = 6
	capSetUID   = 7
	capSetPCap  = 8
	capNetAdmin = 12
	capNetRaw   = 13
	capSysAdmin = 21
)

// Env is what init gets. It never has the caller's variables, which could be read from /proc inside.
func Env() []string { return []string{"GOMAXPROCS=1"} }

// InNamespaces returns the attributes of an init that makes its own mounts, less its user.
func InNamespaces() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET |
			syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS | syscall.CLONE_NEWCGROUP,
		// What init needs to build the sandbox; exec would otherwise take them away.
		AmbientCaps: []uintptr{capSysAdmin, capNetAdmin, capNetRaw, capSetPCap},
	}
}

// NewControl returns the two ends of a control socket: the supervisor's, and init's.
func NewControl() (ours int, theirs *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	// Blocked in a call, the receiver would hold up whom it has just answered, until Go's monitor notices.
	err = errors.Join(syscall.SetNonblock(pair[0], true),
		syscall.SetsockoptInt(pair[0], syscall.SOL_SOCKET, syscall.SO_PASSCRED, 1))
	if err != nil {
		_, _ = syscall.Close(pair[0]), syscall.Close(pair[1])
		return 0, nil, err
	}
	return pair[0], os.NewFile(uintptr(pair[1]), "control"), nil
}
