package broker

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	next   uint64 // the address of its next instruction
	args   [6]uint64
}

// addition is the kernel's struct seccomp_notif_addfd.
type addition struct {
	id                         uint64
	flags, source, _, newFlags uint32
}

// call is one system call of the command's, which waits for its answer.
type call struct {
	*Broker
	notification
	pinning
	pidfds map[uint32]int // by thread
	parked []parked
	waited time.Duration // by this call, if it was parked
	held   []int         // descriptors to close once it is answered
}

// What a handler returns besides an errno, or nil for success.
var (
	errAnswered = errors.New("the call has its answer, or will get it")
	errContinue = errors.New("the kernel is to make the call itself")
	errLater    = errors.New("the call would block, and is to be tried again")
)

func (c *call) answer() {
	err := c.observe()
	if err == nil {
		err = c.handle()
	}
	if errors.Is(err, errLater) {
		err = c.park()
	}
	c.reply(0, err)
	c.dropHeld()
}

func (c *call) dropHeld() {
	for _, fd := range c.held {
		unix.Close(fd)
	}
	c.held = c.held[:0]
}

// reply ends the call with a value or, if err is not nil, with an error.
func (c *call) reply(value int, err error) {
	// The kernel's struct seccomp_notif_resp.
	response := struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: c.id}
	errno, known := errors.AsType[unix.Errno](err)
	switch {
	case err == nil:
		response.value = int64(value)
	case known:
		response.errno = -int32(errno)
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errContinue):
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	default:
		response.errno = -int32(unix.EIO)
	}
	for errno = unix.EINTR; errno == unix.EINTR; {
		_, errno = c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response))
	}
}

// returns ends the call with a value, unless there is an error.
func (c *call) returns(value int, err error) error {
	c.reply(value, err)
	return errAnswered
}

// give ends an open with a file, and closes the broker's copy.
func (c *call) give(fd, flags int) error {
	request := addition{id: c.id, source: uint32(fd), newFlags: uint32(flags & unix.O_CLOEXEC)}
	restore := c.shareCPU()
	if flags&unix.O_ACCMODE == unix.O_RDONLY && restore == nil {
		request.flags = unix.SECCOMP_ADDFD_FLAG_SEND
	}
	theirs, errno := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
	if unix.Close(fd); restore != nil {
		restore()
	}
	if errno != 0 {
		return errno
	}
	if request.flags == 0 {
		// Only now, or the broker's copy could outlive the command's, and keep a new program from running.
		c.reply(theirs, nil)
	}
	return errAnswered
}

// abandoned reports whether the caller has been killed.
func (c *call) abandoned() bool {
	_, errno := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	return errno == unix.ENOENT
}

// ioctl never waits for long, and so is hidden from Go's scheduler.
func (b *Broker) ioctl(request uintptr, arg unsafe.Pointer) (int, unix.Errno) {
	result, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(b.listener), request, uintptr(arg))
	return int(result), errno
}

// hold keeps a descriptor until the call is answered.
func (c *call) hold(fd int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, fd)
	}
	return fd, err
}

// text copies a string from the caller.
func (c *call) text(address uint64) (string, error) {
	// Most paths are short, and a read that crosses into an unmapped page stops there.
	for _, size := range []int{256, unix.PathMax} {
		n, err := transfer(unix.ProcessVMReadv, int(c.thread), c.buffer[:size], address)
		if end := bytes.IndexByte(c.buffer[:max(n, 0)], 0); end >= 0 {
			return string(c.buffer[:end]), nil
		} else if n < size {
			return "", cmp.Or(err, error(unix.EFAULT))
		}
	}
	return "", unix.ENAMETOOLONG
}

// read copies bytes from the caller.
func (c *call) read(data []byte, address uint64) error {
	return c.copyAll(unix.ProcessVMReadv, data, address)
}

// write copies bytes to the caller. Its id may have passed to another thread if it is dead.
func (c *call) write(data []byte, address uint64) error {
	if c.abandoned() {
		return unix.ESRCH
	}
	return c.copyAll(unix.ProcessVMWritev, data, address)
}

func (c *call) copyAll(vm vmCall, data []byte, address uint64) error {
	if len(data) > 0 {
		if n, _ := transfer(vm, int(c.thread), data, address); n != len(data) {
			return unix.EFAULT
		}
	}
	return nil
}

type vmCall func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error)

// transfer copies between a buffer and another process's memory.
func transfer(vm vmCall, pid int, data []byte, address uint64) (int, error) {
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	return vm(pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
}

// procFile returns the caller's file of that name in /proc.
func (c *call) procFile(name string) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(int(c.thread)) + "/" + name)
	return string(data)
}

// status returns a field of the caller's status in /proc.
func (c *call) status(field string) string {
	_, rest, _ := strings.Cut(c.procFile("status"), "\n"+field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// takeUmask makes the next new file get the mode that the caller would give it.
func (c *call) takeUmask() error {
	mask, err := strconv.ParseUint(c.status("Umask"), 8, 32)
	if err == nil {
		unix.Umask(int(mask))
	}
	return err
}
