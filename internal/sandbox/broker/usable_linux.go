package broker

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/ownthread"
)

// Usable says why no broker can work on this machine, or returns nil.
var Usable = sync.OnceValue(func() error {
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] > '1' {
		return errors.New("kernel.yama.ptrace_scope keeps belljar from reading a call's arguments")
	}
	var word [1]byte
	if _, err := transfer(unix.ProcessVMReadv, os.Getpid(), word[:], uint64(uintptr(unsafe.Pointer(&probe)))); err != nil {
		return fmt.Errorf("belljar may not read a call's arguments here: %w", err)
	}
	return ownthread.Run(tryListener)
})

var probe byte

// tryListener installs a filter that allows everything, on a thread that then ends.
func tryListener() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, ListenerFlags,
		uintptr(unsafe.Pointer(&program)))
	switch errno {
	case 0:
		return unix.Close(int(fd))
	case unix.EBUSY:
		return errors.New("another program already holds the one seccomp listener, as WSL2 and some container engines do")
	}
	return fmt.Errorf("the kernel gives no seccomp listener of the kind that Linux 5.19 added: %w", errno)
}

// ListenerFlags are those that the listener needs. Without WAIT_KILLABLE_RECV, a
// signal would make the command repeat a call that the broker has already made.
const ListenerFlags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
