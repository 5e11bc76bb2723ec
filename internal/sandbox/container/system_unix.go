//go:build unix

package container

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// detached keeps the terminal's Ctrl-C from the engine's client.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func duplicateHandle(fd uintptr) (uintptr, error) {
	own, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
	return uintptr(own), err
}
