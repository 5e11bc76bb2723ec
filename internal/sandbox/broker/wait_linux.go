package broker

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A search opens a file every few microseconds, so what counts is how little
// the command and the broker cost each other in waking up.

// blockSignals keeps signals from the calling thread. One that interrupted the
// handing over of a file would leave the call answered with descriptor 0.
func blockSignals() {
	const faults = 1<<(unix.SIGSEGV-1) | 1<<(unix.SIGBUS-1) | 1<<(unix.SIGFPE-1)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{^uint64(faults)}}, nil)
}

// receive waits for the next call. It returns false once no process is left.
func (c *call) receive() bool {
	for {
		if len(c.parked) > 0 {
			c.retryParked()
		}
		ready := []unix.PollFd{{Fd: int32(c.listener), Events: unix.POLLIN}}
		// First without telling Go's scheduler, which would start a timer for each wait. It ends
		// this wait with a signal after a while, and signals are let in for that long.
		var noSignals uint64
		limit := unix.NsecToTimespec(int64(c.untilRetry(50 * time.Millisecond)))
		_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&ready[0])), 1,
			uintptr(unsafe.Pointer(&limit)), uintptr(unsafe.Pointer(&noSignals)), unsafe.Sizeof(noSignals), 0)
		if ready[0].Revents == 0 && len(c.parked) == 0 {
			c.unpin()
			_, _ = unix.Poll(ready, -1)
		}
		if ready[0].Revents&unix.POLLHUP != 0 {
			return false
		} else if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		c.notification = notification{}
		if _, errno := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification)); errno == 0 {
			return true
		}
	}
}

// burst is how many opens in a row make it worth sharing a CPU with their callers.
const burst = 16

// pinning is the broker's state in a burst of opens.
type pinning struct {
	run        int // opens since the broker last slept
	cpu, every unix.CPUSet
	pinned     bool
}

// shareCPU keeps the caller on the broker's CPU until restore is called, if file after file is being opened.
// The kernel wakes the caller to put a file in its table, and then the broker again. It would
// wake each on an idle CPU, which in a virtual machine costs far more than all else that is done.
func (c *call) shareCPU() (restore func()) {
	if c.run++; c.run > 64*burst {
		c.unpin()
	}
	var theirs unix.CPUSet
	if c.run < burst || !c.pin() || unix.SchedGetaffinity(int(c.thread), &theirs) != nil ||
		unix.SchedSetaffinity(int(c.thread), &c.cpu) != nil {
		return nil
	}
	return func() { _ = unix.SchedSetaffinity(int(c.thread), &theirs) }
}

func (c *call) pin() bool {
	if !c.pinned {
		var now uint32
		_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&now)), 0, 0)
		c.cpu.Zero()
		c.cpu.Set(int(now))
		c.pinned = unix.SchedGetaffinity(0, &c.every) == nil && unix.SchedSetaffinity(0, &c.cpu) == nil
	}
	return c.pinned
}

// unpin lets the broker move again. That happens often, as another program may have come to want its CPU.
func (c *call) unpin() {
	if c.pinned {
		_ = unix.SchedSetaffinity(0, &c.every)
	}
	c.pinned, c.run = false, 0
}
