package outside

import "syscall"

// detached keeps the terminal's signals, which are meant for the agent, from a command, and ends that with belljar.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}
