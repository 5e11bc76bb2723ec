package broker

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// handleProcess keeps the calls that name a process to the sandbox's own. Their
// arguments are numbers, which no thread can change, so the kernel may make them.
func (c *call) handleProcess() (handled bool, err error) {
	const ioprioOfProcess = 1 // and then of a group, and of a user, in the order of PRIO_PROCESS and its fellows
	own := false
	switch c.number {
	case unix.SYS_KILL:
		if c.int(0) == -1 {
			return true, c.signalAll(unix.Signal(c.int(1)))
		} else if c.int(0) == os.Getpid() && c.int(1) == 0 {
			return true, nil // servers ask whether their parent, init, still lives
		}
		own = c.isOwnTarget(c.int(0))
	case unix.SYS_FCNTL: // F_SETOWN
		own = c.isOwnTarget(c.int(2))
	case unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_OPEN,
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM,
		unix.SYS_SCHED_SETATTR:
		own = c.View.Mark.Has(c.int(0))
	case unix.SYS_SETPRIORITY:
		own = c.isOwnKind(c.int(0), c.int(1))
	case unix.SYS_IOPRIO_SET:
		own = c.isOwnKind(c.int(0)-ioprioOfProcess, c.int(1))
	case unix.SYS_SETSID, unix.SYS_SETPGID:
		own = !c.ending.Load() // a process that kept changing its group could outrun its end
	default:
		return false, nil
	}
	if !own {
		return true, unix.ESRCH
	}
	return true, errContinue
}

// isOwnTarget takes an id as kill does: 0 is the caller's group, and a negative one another group.
func (c *call) isOwnTarget(id int) bool {
	return id == 0 || id > 0 && c.View.Mark.Has(id) || id < 0 && c.View.Mark.HasGroup(-id)
}

func (c *call) isOwnKind(kind, id int) bool {
	return id >= 0 && (kind == unix.PRIO_PROCESS && c.isOwnTarget(id) || kind == unix.PRIO_PGRP && c.isOwnTarget(-id))
}

// signalAll is kill for every process but the caller's.
func (c *call) signalAll(signal unix.Signal) error {
	err, caller := error(unix.ESRCH), c.status("Tgid")
	for _, pid := range c.View.Mark.Processes() {
		if strconv.Itoa(pid) != caller {
			err = unix.Kill(pid, signal)
		}
	}
	return err
}

// Ending tells a broker with a view that the command's processes are being killed.
func (b *Broker) Ending() { b.ending.Store(true) }
