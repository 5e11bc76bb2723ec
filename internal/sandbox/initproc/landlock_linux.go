package initproc

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The Landlock versions that matter here.
const (
	// LandlockUsable is the first that lets a file be moved between folders.
	LandlockUsable = 2
	// LandlockSockets is the first that can refuse a Unix socket made outside.
	LandlockSockets = 9

	landlockTruncate = 3
	landlockNetwork  = 4
	landlockScopes   = 6
)

// LandlockVariable lowers the version that belljar uses, so that tests can take the paths of older kernels.
const LandlockVariable = "BELLJAR_TEST_LANDLOCK_ABI"

// LandlockVersion returns the kernel's Landlock ABI version, or 0.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	if most, err := strconv.Atoi(os.Getenv(LandlockVariable)); err == nil {
		return min(int(version), max(most, LandlockUsable))
	}
	return int(version)
}

// landlock is a second layer behind the namespaces. With it, only the sandbox's own tree
// can be read, only plan.Writable changed, and no outside socket or process reached,
// even through a leaked descriptor. With a view it is the first, and allows only the running of programs.
func landlock(plan *Plan) error {
	version := plan.Landlock
	if version < LandlockUsable && plan.View == nil {
		return nil
	}
	write := uint64(unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1)
	if version >= landlockTruncate {
		write |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: write}
	if version >= landlockNetwork && plan.View != nil {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if version >= landlockScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if version >= LandlockSockets {
		// Sockets that the command makes itself are exempt from this.
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(rules))

	var err error
	if plan.View != nil {
		err = allowPrograms(rules, plan.View.Mounts)
	} else {
		err = allowTree(rules, plan, write)
	}
	if err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allowTree(rules uintptr, plan *Plan, write uint64) error {
	const read = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	err := allow(rules, "/", read)
	for _, path := range plan.Writable {
		if plan.Rules == nil || path == "/proc" {
			err = errors.Join(err, allow(rules, path, write))
		} else {
			err = errors.Join(err, allow(rules, path, unix.LANDLOCK_ACCESS_FS_MAKE_SOCK)) // the broker makes all else
		}
	}
	if plan.Landlock >= LandlockSockets {
		for _, path := range plan.Sockets {
			err = errors.Join(err, allow(rules, path, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX))
		}
	}
	return err
}

func allow(rules uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
			unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	if access == 0 {
		return nil
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("%s: %w", path, errno)
	}
	return nil
}
