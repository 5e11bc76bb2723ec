package landlock

import (
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/lineage"
)

// usable says why the wall cannot be built on this machine, or returns nil.
var usable = sync.OnceValue(func() error {
	unavailable := func(cause, remedy string) error {
		return &sandbox.UnavailableError{Wall: Name, Cause: cause, Remedy: remedy}
	}
	if initproc.LandlockVersion() < initproc.LandlockUsable {
		return unavailable("it needs Linux 5.19 or later, with Landlock switched on",
			"see that the kernel's lsm= option names landlock")
	}
	if err := broker.Usable(); err != nil {
		return unavailable(err.Error(), "")
	}
	// No process has this id, so any other error is a filter's.
	if err := unix.PtraceSeize(-1); !errors.Is(err, unix.ESRCH) {
		return unavailable("ptrace is refused here, and it needs that to start programs",
			"use Docker's default seccomp profile, or one as wide")
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return unavailable("/proc does not show this machine's processes", "mount /proc")
	}
	var locks unix.Rlimit
	if unix.Getrlimit(lineage.Resource, &locks) != nil || locks.Max != unix.RLIM_INFINITY {
		return unavailable("it marks its processes by their limit on file locks, which has been lowered",
			"raise it: ulimit -x unlimited")
	}
	if err := tryLoopback(); err != nil {
		return unavailable("a server's connections pass over the loopback, which fails: "+err.Error(),
			"bring it up: ip link set lo up")
	}
	return nil
})

// tryLoopback connects to a port of its own, as the gateway does for each of a server's connections.
func tryLoopback() error {
	door, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err == nil {
		defer door.Close()
		var conn net.Conn
		if conn, err = net.DialTimeout("tcp4", door.Addr().String(), 10*time.Second); err == nil {
			return conn.Close()
		}
	}
	if errno, known := errors.AsType[unix.Errno](err); known {
		return errno // without the port, which differs each time
	}
	return err
}

// takesHandlesForOpens reports whether inotify tells of an open with O_PATH, which the broker makes even for a stat.
// Linux did until 6.10, and the fix went into the older kernels that were still maintained.
var takesHandlesForOpens = sync.OnceValue(func() bool {
	const file = "/proc/self/limits" // no one else opens it
	queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return false // the decoys' own watches then fail, and say why
	}
	defer func() { go unix.Close(queue) }() // which waits for the kernel
	_, _ = unix.InotifyAddWatch(queue, file, unix.IN_OPEN)
	if handle, err := unix.Open(file, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		unix.Close(handle)
	}
	waiting, _ := unix.IoctlGetInt(queue, unix.TIOCINQ)
	return waiting > 0
})
