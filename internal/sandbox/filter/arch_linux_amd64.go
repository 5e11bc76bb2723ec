package filter

import "golang.org/x/sys/unix"

const arch = unix.AUDIT_ARCH_X86_64

var legacyModeCalls = []modeCall{
	{number: unix.SYS_CHMOD, mode: 1}, {number: unix.SYS_CREAT, mode: 1}, {number: unix.SYS_MKNOD, mode: 1},
	{number: unix.SYS_OPEN, mode: 2, when: []test{hasAny(1, creates)}},
}

var legacyUnviewedCalls = []int{unix.SYS_USELIB, unix.SYS_USTAT}
