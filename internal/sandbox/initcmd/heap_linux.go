package initcmd

import (
	"os"
	"syscall"
	"unsafe"
)

const populateWrite = 23 // MADV_POPULATE_WRITE

var heapTop *[40 << 10]byte // so large that it lies at the end of what Go has handed out

// mapHeap has the kernel map the next part of the heap in one call, which takes a third of the time of a fault
// for each page. It changes no content, so a wrong guess at the address loses only that gain.
func mapHeap(size uintptr) {
	heapTop = new([40 << 10]byte)
	at := uintptr(unsafe.Pointer(heapTop)) &^ uintptr(os.Getpagesize()-1)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, at, size, populateWrite)
	heapTop = nil
}
