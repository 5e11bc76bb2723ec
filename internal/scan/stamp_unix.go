//go:build unix

package scan

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// stateOf returns a text that changes with a file. It holds the time of the inode's
// last change, which unpacking an archive or touch cannot set back as they can that of the contents.
func stateOf(path string) (string, error) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	return fmt.Sprint(info.Mode, info.Size, info.Mtim.Nano(), info.Ctim.Nano()), err
}
