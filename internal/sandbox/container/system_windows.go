package container

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the console's Ctrl-C from the engine's client.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func duplicateHandle(handle uintptr) (uintptr, error) {
	var own windows.Handle
	self := windows.CurrentProcess()
	err := windows.DuplicateHandle(self, windows.Handle(handle), self, &own, 0, false, windows.DUPLICATE_SAME_ACCESS)
	return uintptr(own), err
}
