//go:build !linux

package outside

import "syscall"

func detached() *syscall.SysProcAttr { return nil }
