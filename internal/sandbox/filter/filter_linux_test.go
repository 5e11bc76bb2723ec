package filter

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// answer runs a program as the kernel would. This interpreter reads each word as big-endian.
func answer(t *testing.T, program []byte, abi uint32, call int, args ...uint64) uint32 {
	var code []bpf.Instruction
	for ; len(program) > 0; program = program[8:] {
		raw := bpf.RawInstruction{Op: binary.LittleEndian.Uint16(program), Jt: program[2], Jf: program[3], K: binary.LittleEndian.Uint32(program[4:])}
		code = append(code, raw.Disassemble())
	}
	machine, err := bpf.NewVM(code)
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[numberOffset:], uint32(call))
	binary.BigEndian.PutUint32(data[archOffset:], abi)
	for i, arg := range args {
		binary.BigEndian.PutUint64(data[argsOffset+8*i:], arg<<32|arg>>32)
	}
	result, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return uint32(result)
}

// The conformance suite tries the rest on the real kernel; these depend on a kernel that it may not have,
// or would fail there for want of a capability even with no filter.
func TestPrograms(t *testing.T) {
	plain, noUnix, asRoot := Enforce(Options{}), Enforce(Options{NoUnixSockets: true}), Enforce(Options{WritesAsRoot: true})
	browser := Enforce(Options{Nested: true, WritesAsRoot: true})
	watch := Notify([]int{unix.SYS_SENDTO, unix.SYS_OPENAT})
	const pass = 7<<32 | 9
	shared, view := Enforce(Options{Shared: true, NoUnixDatagrams: true}), View([]int{unix.SYS_OPENAT}, pass)
	cases := []struct {
		name    string
		program []byte
		call    int
		args    []uint64
		want    uint32
	}{
		{"read", plain, unix.SYS_READ, nil, allow},
		{"x32", plain, 0x40000000 | unix.SYS_READ, nil, fail(unix.ENOSYS)},
		{"a call from the future", plain, newestCall + 1, nil, fail(unix.ENOSYS)},
		{"the newest call", plain, newestCall, nil, allow},
		{"a file by its handle", plain, unix.SYS_OPEN_BY_HANDLE_AT, nil, fail(unix.EPERM)},
		{"a browser's new mount", browser, unix.SYS_FSOPEN, nil, fail(unix.EPERM)},
		{"a browser's file capabilities", browser, unix.SYS_SETXATTRAT, nil, fail(unix.EOPNOTSUPP)},
		{"an attribute", asRoot, unix.SYS_SETXATTR, nil, allow},
		{"vsock", plain, unix.SYS_SOCKET, []uint64{unix.AF_VSOCK, unix.SOCK_STREAM}, fail(unix.EAFNOSUPPORT)},
		{"TCP", plain, unix.SYS_SOCKET, []uint64{unix.AF_INET6, unix.SOCK_STREAM | unix.SOCK_NONBLOCK, unix.IPPROTO_TCP}, allow},
		{"SCTP", plain, unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_SCTP}, fail(unix.EPROTONOSUPPORT)},
		{"SCTP by default", plain, unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_SEQPACKET}, fail(unix.EPROTONOSUPPORT)},
		{"MPTCP", plain, unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP}, fail(unix.EPROTONOSUPPORT)},
		{"a browser's raw socket", browser, unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_TCP}, fail(unix.EPERM)},
		{"a thread", plain, unix.SYS_CLONE, []uint64{unix.CLONE_VM | unix.CLONE_THREAD}, allow},
		{"an argument that is a call's number", plain, unix.SYS_IOCTL, []uint64{0, unix.SYS_SOCKET}, allow},
		{"a Unix socket", plain, unix.SYS_SOCKET, []uint64{unix.AF_UNIX, unix.SOCK_STREAM}, allow},
		{"netfilter", plain, unix.SYS_SOCKET, []uint64{unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_NETFILTER}, fail(unix.EAFNOSUPPORT)},
		{"no Unix socket", noUnix, unix.SYS_SOCKET, []uint64{1<<32 | unix.AF_UNIX, unix.SOCK_STREAM}, fail(unix.EACCES)},
		{"no datagram pair", noUnix, unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_DGRAM | unix.SOCK_CLOEXEC}, fail(unix.EACCES)},
		{"a child's pipes", noUnix, unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, allow},
		{"creating set-uid", asRoot, unix.SYS_OPENAT, []uint64{0, 0, unix.O_CREAT, 0o4755}, fail(unix.EPERM)},
		{"a mode that open ignores", asRoot, unix.SYS_OPENAT, []uint64{0, 0, unix.O_DIRECTORY, 0o4755}, allow},
		{"an ordinary mode", asRoot, unix.SYS_FCHMOD, []uint64{0, 0o755}, allow},
		{"no Unix datagrams", shared, unix.SYS_SOCKET, []uint64{unix.AF_UNIX, unix.SOCK_RAW | unix.SOCK_CLOEXEC}, fail(unix.EACCES)},
		{"a route in a packet", shared, unix.SYS_SETSOCKOPT, []uint64{0, unix.SOL_IPV6, unix.IPV6_RTHDR}, fail(0)},
		{"another interface", shared, unix.SYS_SETSOCKOPT, []uint64{0, unix.SOL_SOCKET, unix.SO_BINDTODEVICE}, fail(unix.EPERM)},
		{"signals for another", shared, unix.SYS_IOCTL, []uint64{0, unix.SIOCSPGRP}, fail(unix.ENOTTY)},
		{"a terminal's size", shared, unix.SYS_IOCTL, []uint64{0, unix.TIOCGWINSZ}, allow},
		{"typing into a terminal", shared, unix.SYS_IOCTL, []uint64{0, unix.TIOCSTI}, fail(unix.EPERM)},
		{"a handle with the pass", view, unix.SYS_OPENAT, []uint64{0, 0, unix.O_PATH, 0, 0, pass}, allow},
		{"a handle with half of it", view, unix.SYS_OPENAT, []uint64{0, 0, unix.O_PATH, 0, 0, 9}, notify},
		{"contents with the pass", view, unix.SYS_OPENAT, []uint64{0, 0, unix.O_RDONLY, 0, 0, pass}, notify},
		{"a listener of its own", view, unix.SYS_SECCOMP, []uint64{1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, fail(unix.EBUSY)},
		{"open is watched", watch, unix.SYS_OPENAT, nil, notify},
		{"a plain send is not", watch, unix.SYS_SENDTO, nil, allow},
		{"an address at a round number", watch, unix.SYS_SENDTO, []uint64{0, 0, 0, 0, 1 << 32}, notify},
	}
	for _, c := range cases {
		if got := answer(t, c.program, arch, c.call, c.args...); got != c.want {
			t.Errorf("%s: got %#x, want %#x", c.name, got, c.want)
		}
	}
	if got := answer(t, plain, unix.AUDIT_ARCH_ARM, unix.SYS_READ); got != fail(unix.ENOSYS) {
		t.Errorf("another ABI: got %#x", got)
	}
}
