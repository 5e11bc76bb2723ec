package filter

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Options vary what is refused.
type Options struct {
	Nested        bool // allow nested namespaces
	NoUnixSockets bool // refuse every Unix socket that could be connected to a path
	// NoUnixDatagrams refuses those that could send to a path without a connect, which a broker checks.
	NoUnixDatagrams bool
	Shared          bool // the command has no namespaces
	LimitedMemory   bool // refuse what would hold memory that cannot be counted
	WritesAsRoot    bool // files that it creates outside belong to root
}

// newestCall is the last system call that the rules and the watcher have been checked
// against. A later one might bypass them, so it fails with ENOSYS.
const newestCall = unix.SYS_RSEQ_SLICE_YIELD

// deniedCalls would bypass the watcher, or reach into other processes or parts of
// the kernel that no server needs.
var deniedCalls = []int{
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT,
	unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SYSLOG, unix.SYS_ACCT, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR,
	unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSPICK, unix.SYS_FSMOUNT, unix.SYS_MOUNT_SETATTR,
	unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD,
}

// unimplementedCalls fail with ENOSYS, as on an older kernel, so that programs fall
// back to calls that can be filtered and watched.
var unimplementedCalls = []int{
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_CLONE3, unix.SYS_MEMFD_SECRET,
}

const newNamespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

// Enforce returns the program that denies dangerous system calls.
func Enforce(opts Options) []byte {
	refuse := fail(unix.EPERM)
	rules := append(each(deniedCalls, refuse), each(unimplementedCalls, fail(unix.ENOSYS))...)
	rules = append(rules,
		on(unix.SYS_IOCTL, refuse, is(1, unix.TIOCSTI)),
		on(unix.SYS_IOCTL, refuse, is(1, unix.TIOCLINUX)))
	if !opts.Nested {
		rules = append(rules,
			on(unix.SYS_CLONE, refuse, hasAny(0, newNamespaces)),
			on(unix.SYS_UNSHARE, refuse, hasAny(0, newNamespaces|unix.CLONE_NEWTIME)),
			on(unix.SYS_SETNS, refuse))
	}
	if opts.LimitedMemory {
		// A System V segment belongs to no process. PostgreSQL needs a small one.
		const small = 64<<10 - 1
		rules = append(rules,
			on(unix.SYS_SHMGET, fail(unix.ENOMEM), hasAny(1, ^uint32(small))),
			on(unix.SYS_SHMGET, fail(unix.ENOMEM), hasAny(1, ^uint32(0)).upperHalf()))
	}
	if opts.WritesAsRoot {
		// A set-uid file would give root to any user who can reach it. openat2 hides its mode in memory.
		rules = append(rules, on(unix.SYS_OPENAT2, fail(unix.ENOSYS)),
			on(unix.SYS_OPENAT, refuse, hasAny(2, creates), hasAny(3, unix.S_ISUID)))
		for _, call := range slices.Concat(modeCalls, legacyModeCalls) {
			rules = append(rules, on(call.number, refuse, append(call.when, hasAny(call.mode, unix.S_ISUID))...))
		}
	}
	if opts.WritesAsRoot && opts.Nested {
		// Root of a nested namespace may give its files capabilities, which would count outside.
		rules = append(rules, each(attributeCalls, fail(unix.EOPNOTSUPP))...)
	}
	if opts.Shared {
		rules = append(rules, sharedRules()...)
	}
	return compile(append(rules, socketRules(opts)...))
}

// creates are the flags with which open uses its mode argument.
const creates = unix.O_CREAT | unix.O_TMPFILE&^unix.O_DIRECTORY

// modeCall sets a file's mode from one of its arguments.
type modeCall struct {
	number, mode int
	when         []test
}

var modeCalls = []modeCall{
	{number: unix.SYS_FCHMOD, mode: 1}, {number: unix.SYS_FCHMODAT, mode: 2},
	{number: unix.SYS_FCHMODAT2, mode: 2}, {number: unix.SYS_MKNODAT, mode: 2},
}

var attributeCalls = []int{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT}

const (
	socketKind = 0xf // a socket's type without its flags
	all        = ^uint32(0)
)

// socketRules allow only the families that the network namespace confines:
// vsock, for one, reaches the hypervisor from any namespace.
func socketRules(opts Options) []rule {
	unsupported := fail(unix.EAFNOSUPPORT)
	var rules []rule
	if opts.NoUnixSockets {
		rules = append(datagramPairs(fail(unix.EACCES)), on(unix.SYS_SOCKET, fail(unix.EACCES), is(0, unix.AF_UNIX)))
	}
	if opts.NoUnixDatagrams {
		for _, kind := range []uint32{unix.SOCK_DGRAM, unix.SOCK_RAW} {
			rules = append(rules, on(unix.SYS_SOCKET, fail(unix.EACCES), is(0, unix.AF_UNIX), is(1, kind).masked(socketKind)))
		}
	}
	rules = append(rules,
		on(unix.SYS_SOCKET, allow, is(0, unix.AF_UNIX)),
		on(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)))
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		for _, s := range internetSockets {
			rules = append(rules, on(unix.SYS_SOCKET, allow, is(0, family), is(1, s.kind).masked(socketKind), is(2, s.protocol)))
		}
		rules = append(rules,
			on(unix.SYS_SOCKET, fail(unix.EPERM), is(0, family), is(1, unix.SOCK_RAW).masked(socketKind)),
			on(unix.SYS_SOCKET, fail(unix.EPROTONOSUPPORT), is(0, family)))
	}
	return append(rules,
		on(unix.SYS_SOCKET, unsupported),
		on(unix.SYS_SOCKETPAIR, allow, is(0, unix.AF_UNIX)),
		on(unix.SYS_SOCKETPAIR, unsupported))
}

// internetSockets are those that the watcher and the gateway understand. SCTP, for
// one, can connect through setsockopt. Programs that try MPTCP fall back to TCP.
var internetSockets = []struct{ kind, protocol uint32 }{
	{unix.SOCK_STREAM, 0}, {unix.SOCK_STREAM, unix.IPPROTO_TCP},
	{unix.SOCK_DGRAM, 0}, {unix.SOCK_DGRAM, unix.IPPROTO_UDP},
	{unix.SOCK_DGRAM, unix.IPPROTO_ICMP}, {unix.SOCK_DGRAM, unix.IPPROTO_ICMPV6},
}

// Notify returns the program that stops each of calls for the watcher.
func Notify(calls []int) []byte {
	rules := []rule{
		// Faked success: the watcher cannot read the descriptors of an undumpable process.
		on(unix.SYS_PRCTL, fail(0), is(0, unix.PR_SET_DUMPABLE), is(1, 0)),
		// Without an address, sendto is a plain write.
		on(unix.SYS_SENDTO, notify, hasAny(4, all)),
		on(unix.SYS_SENDTO, notify, hasAny(4, all).upperHalf()),
		on(unix.SYS_SENDTO, allow),
	}
	return compile(append(rules, each(calls, notify)...))
}

// NotifyCreating is Notify for calls that create files. An open without O_CREAT is let through.
func NotifyCreating(calls []int) []byte {
	rules := []rule{
		on(unix.SYS_PRCTL, fail(0), is(0, unix.PR_SET_DUMPABLE), is(1, 0)),
		on(unix.SYS_OPENAT, notify, hasAny(2, unix.O_CREAT)),
		on(unix.SYS_OPENAT, allow),
	}
	return compile(append(rules, each(calls, notify)...))
}

func each(calls []int, action uint32) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = on(call, action)
	}
	return rules
}

// Broker returns the program that hands a broker each of calls, each open that can give
// a file's contents, and each stat by a plain path that follows links. With sockets, it also
// gets each bind and connect, and makes the pairs of datagram sockets.
func Broker(calls []int, sockets bool) []byte {
	const atCurrentFolder = 1<<32 + unix.AT_FDCWD
	rules := []rule{
		on(unix.SYS_PRCTL, fail(0), is(0, unix.PR_SET_DUMPABLE), is(1, 0)),
		on(unix.SYS_OPENAT, allow, hasAny(2, unix.O_PATH)),
		on(unix.SYS_OPENAT, notify),
		on(unix.SYS_NEWFSTATAT, notify, is(0, atCurrentFolder), is(3, 0)),
	}
	if sockets {
		rules = slices.Concat(rules, datagramPairs(notify), each([]int{unix.SYS_BIND, unix.SYS_CONNECT}, notify))
	}
	// Programs fall back from the first three. Landlock would seem to work, but not bind the broker.
	missing := []int{unix.SYS_OPENAT2, unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_LANDLOCK_CREATE_RULESET}
	return compile(slices.Concat(rules, each(missing, fail(unix.ENOSYS)), each(calls, notify)))
}
