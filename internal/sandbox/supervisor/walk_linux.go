package supervisor

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxDepth is more folders than a path can name.
const maxDepth = unix.PathMax / 2

// eachFile visits what lies below roots, without crossing into other file systems.
// It returns false if the command has kept it out of a folder, which none does by accident.
func eachFile(roots []string, visit func(*unix.Stat_t)) bool {
	w := walker{visit: visit}
	for _, root := range roots {
		var top unix.Stat_t
		if unix.Stat(root, &top) == nil {
			w.device = top.Dev
			visit(&top)
			w.walk(unix.AT_FDCWD, root+"/.", 0)
		}
	}
	return !w.keptOut
}

type walker struct {
	visit   func(*unix.Stat_t)
	device  uint64
	keptOut bool
}

func (w *walker) walk(parent int, name string, depth int) {
	fd, err := unix.Openat(parent, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		w.keptOut = w.keptOut || errors.Is(err, unix.EMFILE) || depth > 0 && errors.Is(err, unix.EACCES)
		return
	}
	dir := &heldFolder{fd: fd}
	defer dir.close()
	var names []string
	w.insist(dir, func() error {
		list, err := os.Open(dir.path())
		if err == nil {
			defer list.Close()
			names, err = list.Readdirnames(-1)
		}
		return err
	})
	for _, name := range names {
		var stat unix.Stat_t
		if !w.insist(dir, func() error { return unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) }) {
			continue
		}
		switch {
		case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
			w.visit(&stat)
		case depth >= maxDepth:
			w.keptOut = true
		case stat.Dev == w.device:
			w.visit(&stat)
			w.walk(fd, name, depth+1)
		}
	}
}

// insist reports whether a look into a folder succeeds, if need be with another mode.
func (w *walker) insist(dir *heldFolder, look func() error) bool {
	const tries = 3
	err := look()
	for try := 0; errors.Is(err, unix.EACCES); try++ {
		if try == tries {
			w.keptOut = true
			return false
		} else if !dir.unlock() {
			return false // it is another user's
		}
		err = look()
	}
	w.keptOut = w.keptOut || errors.Is(err, unix.EMFILE)
	return err == nil
}

// heldFolder is a folder whose mode may keep out even its owner, while files in it grow.
type heldFolder struct {
	fd       int
	unlocked bool
	mode     uint32 // before it was unlocked
}

const listable = unix.S_IRUSR | unix.S_IXUSR

func (f *heldFolder) path() string { return "/proc/self/fd/" + strconv.Itoa(f.fd) }

func (f *heldFolder) unlock() bool {
	var stat unix.Stat_t
	if unix.Fstat(f.fd, &stat) != nil || unix.Chmod(f.path(), stat.Mode&0o7777|listable) != nil {
		return false
	}
	f.unlocked, f.mode = true, stat.Mode&0o7777
	return true
}

// close puts the mode back, unless the command has set another meanwhile.
func (f *heldFolder) close() {
	var stat unix.Stat_t
	if f.unlocked && unix.Fstat(f.fd, &stat) == nil && stat.Mode&0o7777 == f.mode|listable {
		_ = unix.Chmod(f.path(), f.mode)
	}
	unix.Close(f.fd)
}
