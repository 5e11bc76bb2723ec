package initproc

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/broker"
)

// dropPrivileges takes every privilege from the calling thread.
func dropPrivileges(plan *Plan) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	if err := dropCapabilities(plan.RunAs); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := landlock(plan); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if _, err := seccomp(plan.Filter, 0); err != nil {
		return fmt.Errorf("installing the seccomp filter: %w", err)
	}
	return nil
}

func dropCapabilities(runAs []int) error {
	// This stops at the last capability, or at once where init has none itself.
	// No_new_privs keeps exec from granting any that stay in the bounding set.
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; {
		capability++
	}
	if len(runAs) == 2 {
		// Raw calls, since the library's would change every thread.
		uid, gid := uintptr(runAs[0]), uintptr(runAs[1])
		for _, call := range [][2]uintptr{{unix.SYS_SETGROUPS, 0}, {unix.SYS_SETGID, gid}, {unix.SYS_SETUID, uid}} {
			if _, _, errno := unix.RawSyscall(call[0], call[1], 0, 0); errno != 0 {
				return errno
			}
		}
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// listen installs the notifying filter. For the watcher, failing to is not fatal: a process tree
// can have only one listener, and the sandbox holds without it.
func listen(program []byte, forBroker bool) Message {
	// Without WAIT_KILLABLE_RECV (Linux 5.19), a signal turns a watched call into EINTR.
	fd, err := seccomp(program, broker.ListenerFlags)
	if errors.Is(err, unix.EINVAL) && !forBroker {
		fd, err = seccomp(program, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	switch {
	case errors.Is(err, unix.EBUSY):
		return Message{Kind: Listener, Error: "another program already holds the one seccomp listener, as WSL2 and some container engines do"}
	case err != nil:
		return Message{Kind: Listener, Error: "the kernel gives no seccomp listener: " + err.Error()}
	}
	return Message{Kind: Listener, FDs: []int{fd}}
}

func seccomp(program []byte, flags uintptr) (int, error) {
	filter := unix.SockFprog{
		Len:    uint16(len(program) / unix.SizeofSockFilter),
		Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0])),
	}
	// SPEC_ALLOW: older kernels would otherwise slow the command with a speculation barrier.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
