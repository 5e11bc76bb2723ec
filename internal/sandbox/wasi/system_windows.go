package wasi

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// reserve takes addresses, and no memory until commit.
func reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func commit(start []byte) error {
	_, err := windows.VirtualAlloc(uintptr(unsafe.Pointer(&start[0])), uintptr(len(start)), windows.MEM_COMMIT,
		windows.PAGE_READWRITE)
	return err
}

// startWith starts a worker, which finds the two files with inherited.
func startWith(cmd *exec.Cmd, orders, reports *os.File) error {
	handles := []syscall.Handle{syscall.Handle(orders.Fd()), syscall.Handle(reports.Fd())}
	for _, h := range handles {
		if err := syscall.SetHandleInformation(h, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.Args = append(cmd.Args, fmt.Sprint(uintptr(handles[0]), uintptr(handles[1])))
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	return cmd.Start()
}

func inherited() (orders, reports *os.File) {
	var in, out uintptr
	_, _ = fmt.Sscan(os.Args[len(os.Args)-1], &in, &out) // a wrong handle fails at its first use
	return os.NewFile(in, "orders"), os.NewFile(out, "reports")
}
