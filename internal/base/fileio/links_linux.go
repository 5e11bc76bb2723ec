package fileio

import (
	"errors"

	"golang.org/x/sys/unix"
)

// linkFree asks the kernel whether a path has no link in it, or ends at a missing name before it meets one.
// That is one call, where filepath.EvalSymlinks makes one for each name. Neither is true if it cannot tell.
func linkFree(path string) (free, missing bool) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return false, errors.Is(err, unix.ENOENT)
	}
	_ = unix.Close(fd)
	return true, false
}
