package filter

import "golang.org/x/sys/unix"

const arch = unix.AUDIT_ARCH_AARCH64

var legacyModeCalls []modeCall

var legacyUnviewedCalls []int
