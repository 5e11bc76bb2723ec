package inject

import (
	"errors"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Call is a system call.
type Call struct {
	Number int
	Args   [6]uint64
}

// Thread is a traced thread. Its methods must be called on the thread that called Stop.
type Thread struct {
	id      int
	asked   Call
	next    uint64 // the address after its system call instruction
	saved   registers
	mask    uint64
	stopped bool // it was sent SIGSTOP meanwhile
}

// tracing is held while a thread is traced, as any wait of this process would take its stops.
var tracing sync.Mutex

// Stop takes hold of a thread that waits in a call. It calls answer, which must end that wait, with any
// result, and report whether the thread still waited. After a nil error, call Return or Replace.
func Stop(id int, asked Call, next uint64, answer func() bool) (*Thread, error) {
	t := &Thread{id: id, asked: asked, next: next}
	tracing.Lock()
	if err := t.request(unix.PTRACE_SEIZE, 0, unix.PTRACE_O_TRACESYSGOOD); err != nil {
		tracing.Unlock()
		return nil, err
	}
	err := t.request(unix.PTRACE_INTERRUPT, 0, 0)
	waited := answer()
	if _, gone := t.wait(); err != nil || gone != nil || !waited {
		t.detach()
		return nil, unix.ESRCH
	}
	all := ^uint64(0)
	err = errors.Join(t.registers(unix.PTRACE_GETREGSET, &t.saved),
		t.signalMask(unix.PTRACE_GETSIGMASK, &t.mask), t.signalMask(unix.PTRACE_SETSIGMASK, &all))
	if err != nil {
		t.detach()
		return nil, unix.ESRCH
	}
	return t, nil
}

// Make has the thread make a call that does not wait, and returns its result.
func (t *Thread) Make(call Call) (uint64, error) {
	const atCall, maxStops, maxErrno = unix.SIGTRAP | 0x80, 64, 4095
	now := t.saved
	now.prepare(call, t.next)
	if err := t.registers(unix.PTRACE_SETREGSET, &now); err != nil {
		return 0, err
	}
	// It stops on the way into the call, and on the way out.
	for ends, stops := 0, 0; ends < 2; stops++ {
		if stops == maxStops || t.request(unix.PTRACE_SYSCALL, 0, 0) != nil {
			return 0, unix.EINTR
		}
		switch signal, err := t.wait(); {
		case err != nil:
			return 0, err
		case signal == atCall:
			ends++
		case signal == unix.SIGSTOP:
			t.stopped = true
		}
	}
	if err := t.registers(unix.PTRACE_GETREGSET, &now); err != nil {
		return 0, err
	} else if -now.result() <= maxErrno && now.result() != 0 {
		return 0, unix.Errno(-now.result())
	}
	return now.result(), nil
}

// Return lets the thread go on, as if the call that it asked for had ended so.
func (t *Thread) Return(value uint64, err error) {
	if errno, known := errors.AsType[unix.Errno](err); known {
		value = -uint64(errno)
	} else if err != nil {
		value = ^uint64(unix.EIO) + 1
	}
	t.saved.finish(t.asked, t.next, value)
	t.release()
}

// Replace lets the thread go on into another call. Its registers keep that call's arguments.
func (t *Thread) Replace(call Call) {
	t.saved.prepare(call, t.next)
	t.release()
}

func (t *Thread) release() {
	_, _ = t.registers(unix.PTRACE_SETREGSET, &t.saved), t.signalMask(unix.PTRACE_SETSIGMASK, &t.mask)
	if t.stopped {
		_, _, _ = unix.RawSyscall(unix.SYS_TKILL, uintptr(t.id), uintptr(unix.SIGSTOP), 0)
	}
	t.detach()
}

func (t *Thread) detach() {
	_ = t.request(unix.PTRACE_DETACH, 0, 0)
	tracing.Unlock()
}

// wait returns the signal of the thread's next stop. If it ends instead, it is left for Reap.
func (t *Thread) wait() (unix.Signal, error) {
	const trapped, statusOffset = 4, 24 // CLD_TRAPPED, and si_status in siginfo_t
	var info unix.Siginfo
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, t.id, &info, unix.WEXITED|unix.WNOWAIT|unix.WALL, nil)
	}
	if err != nil || info.Code != trapped {
		return 0, unix.ESRCH
	}
	return unix.Signal(*(*int32)(unsafe.Add(unsafe.Pointer(&info), statusOffset))), nil
}

//go:uintptrescapes
func (t *Thread) request(what int, address, data uintptr) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(what), uintptr(t.id), address, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (t *Thread) signalMask(what int, mask *uint64) error {
	return t.request(what, unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)))
}

func (t *Thread) registers(what int, r *registers) error {
	const general = 1 // NT_PRSTATUS
	vector := unix.Iovec{Base: (*byte)(unsafe.Pointer(r)), Len: uint64(unsafe.Sizeof(*r))}
	return t.request(what, general, uintptr(unsafe.Pointer(&vector)))
}

// Reap is wait4 for any child, in a process that also calls Stop. It may return 0, for no child.
func Reap(status *unix.WaitStatus, usage *unix.Rusage) (int, error) {
	if err := unix.Waitid(unix.P_ALL, 0, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT|unix.WALL, nil); err != nil {
		return 0, err
	}
	tracing.Lock()
	defer tracing.Unlock()
	return unix.Wait4(-1, status, unix.WALL|unix.WNOHANG, usage)
}
