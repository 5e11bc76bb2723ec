package landlock

import (
	"errors"
	"os"
	"strconv"
	"sync"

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
		return unavailable("it needs Linux 5.19 or later, with Landlock switched on", "see that the kernel's lsm= option names landlock")
	}
	if err := broker.Usable(); err != nil {
		return unavailable(err.Error(), "")
	}
	// No process has this id, so any other error is a filter's.
	if err := unix.PtraceSeize(-1); !errors.Is(err, unix.ESRCH) {
		return unavailable("ptrace is refused here, and it needs that to start programs", "use Docker's default seccomp profile, or one as wide")
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return unavailable("/proc does not show this machine's processes", "mount /proc")
	}
	var locks unix.Rlimit
	if unix.Getrlimit(lineage.Resource, &locks) != nil || locks.Max != unix.RLIM_INFINITY {
		return unavailable("it marks its processes by their limit on file locks, which has been lowered", "raise it: ulimit -x unlimited")
	}
	return nil
})
