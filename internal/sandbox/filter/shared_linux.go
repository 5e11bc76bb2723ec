package filter

import (
	"slices"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/lineage"
)

// The rules here are for a command that has no namespaces, and so shares files, processes and network with its user.

// unviewedCalls name a file, a process or an object of the kernel's in a way that no broker checks.
var unviewedCalls = []int{
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_PROCESS_MADVISE, unix.SYS_PROCESS_MRELEASE, unix.SYS_KCMP,
	unix.SYS_MIGRATE_PAGES, unix.SYS_MOVE_PAGES, unix.SYS_NAME_TO_HANDLE_AT, unix.SYS_FANOTIFY_MARK,
	unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_GETXATTRAT, unix.SYS_LISTXATTRAT,
	unix.SYS_FILE_GETATTR, unix.SYS_FILE_SETATTR, unix.SYS_STATMOUNT, unix.SYS_LISTMOUNT, unix.SYS_LISTNS,
}

func sharedRules() []rule {
	const group = 0xff00 // of an ioctl
	refuse, pretend := fail(unix.EPERM), fail(0)
	rules := append(each(slices.Concat(unviewedCalls, legacyUnviewedCalls), fail(unix.ENOSYS)),
		on(unix.SYS_CHROOT, refuse),
		on(unix.SYS_SETRLIMIT, refuse, is(0, lineage.Resource)),
		on(unix.SYS_PRLIMIT64, refuse, is(1, lineage.Resource), hasAny(2, all)),
		on(unix.SYS_PRLIMIT64, refuse, is(1, lineage.Resource), hasAny(2, all).upperHalf()),
		on(unix.SYS_FCNTL, refuse, is(1, unix.F_SETOWN_EX)),
		// File systems have ioctls that change a file through a read-only descriptor.
		on(unix.SYS_IOCTL, allow, is(1, 'T'<<8).masked(group)))
	for _, request := range []uint32{unix.FICLONE, unix.FICLONERANGE, unix.FS_IOC_GETFLAGS, unix.SIOCATMARK, unix.SIOCGIFINDEX} {
		rules = append(rules, on(unix.SYS_IOCTL, allow, is(1, request)))
	}
	rules = append(append(rules, interfaceRequests(allow)...), on(unix.SYS_IOCTL, fail(unix.ENOTTY))) // View hands those to the broker

	// Its TCP sockets are real, on this machine's loopback. No option may route them elsewhere,
	// share another's port, or drop packets to keep a connect pending.
	option := func(action, level, name uint32) rule {
		return on(unix.SYS_SETSOCKOPT, action, is(1, level), is(2, name))
	}
	for _, level := range []uint32{unix.SOL_IP, unix.SOL_IPV6, unix.SOL_UDP, unix.SOL_NETLINK} {
		rules = append(rules, on(unix.SYS_SETSOCKOPT, pretend, is(1, level)))
	}
	return append(rules,
		option(pretend, unix.SOL_SOCKET, unix.SO_REUSEADDR), option(pretend, unix.SOL_SOCKET, unix.SO_REUSEPORT),
		option(refuse, unix.SOL_SOCKET, unix.SO_BINDTODEVICE), option(refuse, unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX),
		option(refuse, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER), option(refuse, unix.SOL_SOCKET, unix.SO_ATTACH_BPF),
		option(fail(unix.ENOENT), unix.SOL_TCP, unix.TCP_ULP), option(fail(unix.EOPNOTSUPP), unix.SOL_TCP, unix.TCP_FASTOPEN_CONNECT))
}

// View returns the program that hands a broker with a view each of calls, unless it can concern only the caller.
// The calls that the broker has the command make carry pass as their last argument. They give no file's contents.
func View(calls []int, pass uint64) []byte {
	passed := []test{is(5, uint32(pass)), is(5, uint32(pass>>32)).upperHalf()}
	rules := []rule{
		on(unix.SYS_PRCTL, fail(0), is(0, unix.PR_SET_DUMPABLE), is(1, 0)),
		// Should the broker die, a listener of the command's own could let every call through.
		on(unix.SYS_SECCOMP, fail(unix.EBUSY), is(0, unix.SECCOMP_SET_MODE_FILTER), hasAny(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)),
		on(unix.SYS_LANDLOCK_CREATE_RULESET, fail(unix.ENOSYS)),
		on(unix.SYS_OPENAT, allow, append(passed, hasAny(2, unix.O_PATH))...),
		on(unix.SYS_CHDIR, allow, passed...),
		on(unix.SYS_INOTIFY_ADD_WATCH, allow, passed...),
		on(unix.SYS_FCNTL, notify, is(1, unix.F_SETOWN)),
		on(unix.SYS_SENDTO, notify, hasAny(3, unix.MSG_FASTOPEN)),
	}
	for _, call := range []int{unix.SYS_SENDTO, unix.SYS_RECVFROM} { // without an address, they are a write and a read
		rules = append(rules, on(call, notify, hasAny(4, all)), on(call, notify, hasAny(4, all).upperHalf()), on(call, allow))
	}
	for _, call := range []int{
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR,
	} {
		rules = append(rules, on(call, notify, hasAny(0, all))) // 0 is the caller
	}
	return compile(slices.Concat(rules, datagramPairs(notify), interfaceRequests(notify), each(calls, notify)))
}

// datagramPairs answers socketpair for datagram sockets, one of which can send to any path. Linux takes SOCK_RAW to mean the same.
func datagramPairs(action uint32) []rule {
	return []rule{
		on(unix.SYS_SOCKETPAIR, action, is(1, unix.SOCK_DGRAM).masked(socketKind)),
		on(unix.SYS_SOCKETPAIR, action, is(1, unix.SOCK_RAW).masked(socketKind)),
	}
}

// interfaceRequests answers the ioctls that list network interfaces, or ask about one.
func interfaceRequests(action uint32) (rules []rule) {
	for _, request := range []uint32{
		unix.SIOCGIFCONF, unix.SIOCGIFNAME, unix.SIOCGIFFLAGS, unix.SIOCGIFMTU,
		unix.SIOCGIFADDR, unix.SIOCGIFNETMASK, unix.SIOCGIFBRDADDR, unix.SIOCGIFHWADDR,
	} {
		rules = append(rules, on(unix.SYS_IOCTL, action, is(1, request)))
	}
	return rules
}
