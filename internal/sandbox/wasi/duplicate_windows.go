package wasi

import (
	"os"

	"golang.org/x/sys/windows"
)

// duplicate returns a copy of an open file, as a child process would inherit one.
func duplicate(f *os.File) (*os.File, error) {
	var copied windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(f.Fd()), self, &copied, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), f.Name()), nil
}
