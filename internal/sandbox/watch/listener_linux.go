package watch

import (
	"errors"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listen takes over a seccomp listener, and answers it until the sandbox has ended.
func (w *Watcher) Listen(listener int, network Network) {
	w.network = network
	// Since Linux 6.6, the two sides can take turns on one CPU.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	w.listener.Store(&listener)
	w.running.Go(func() {
		defer unix.Close(listener)
		defer w.listener.Store(nil)
		for w.answerOne(listener) {
		}
	})
}

// Follow takes the place of Listen where another program holds the listener, and shows each call to Observe.
func (w *Watcher) Follow(network Network) { w.network = network }

// Observe records a call that waits. If it returns an error, the call must fail with that.
// A call whose arguments cannot be read fails, or hiding an argument would hide the call.
func (w *Watcher) Observe(thread, number int, args [6]uint64) error {
	err := w.record(call{w, thread, args}, number)
	if _, known := errors.AsType[unix.Errno](err); err != nil && !known {
		return unix.EFAULT
	}
	return err
}

// Idle reports whether no system call waits for the watcher. To /proc, a thread that does is asleep.
func (w *Watcher) Idle() bool {
	listener := w.listener.Load()
	if listener == nil {
		return true
	}
	// In this order, a call that is taken from the queue meanwhile is not missed.
	queued, err := unix.Poll([]unix.PollFd{{Fd: int32(*listener), Events: unix.POLLIN}}, 0)
	return err == nil && queued == 0 && !w.answering.Load()
}

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func (w *Watcher) answerOne(listener int) bool {
	// Before Linux 6.11 only poll, and not the ioctl, wakes when the last process has gone.
	ready := [1]unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
	if !spinForCall(&ready[0]) {
		if _, err := unix.Poll(ready[:], -1); err != nil {
			return errors.Is(err, unix.EINTR)
		}
	}
	if ready[0].Revents&unix.POLLIN == 0 {
		return ready[0].Revents&unix.POLLERR != 0 // a signal came while it looked
	}
	w.answering.Store(true)
	defer w.answering.Store(false)
	var n notification
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
		return true // the caller was killed meanwhile
	}
	answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if errno, failed := errors.AsType[unix.Errno](w.Observe(int(n.thread), int(n.number), n.args)); failed {
		answer = response{id: n.id, errno: -int32(errno)}
	}
	for {
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) != unix.EINTR {
			return true
		}
	}
}

// spinning is held by the one watcher that may block a Go processor (P) while it waits.
var spinning sync.Mutex

// spinForCall waits a moment for the next call, without telling Go's scheduler. Calls
// come in bursts, and waking the scheduler for each costs more than answering it.
func spinForCall(listener *unix.PollFd) bool {
	if runtime.GOMAXPROCS(0) == 1 || !spinning.TryLock() {
		return false
	}
	defer spinning.Unlock()
	moment := unix.NsecToTimespec(int64(5 * time.Millisecond))
	ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(listener)), 1,
		uintptr(unsafe.Pointer(&moment)), 0, 0, 0)
	return errno == 0 && ready == 1
}

func ioctl(fd int, request uintptr, arg unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(arg))
	return errno
}
