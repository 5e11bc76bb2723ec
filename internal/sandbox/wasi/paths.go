package wasi

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasm "github.com/tetratelabs/wazero/sys"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/filerule"
)

// The Detail of an EventDenied that concerns a file.
const (
	deniedOutside  = "it is outside the granted folders"
	deniedReadOnly = "it is read-only"
)

func eventAt(kind evidence.EventKind, p place) evidence.Event {
	e := evidence.Event{Kind: kind, Path: p.asked, Missing: p.info == nil, Dir: p.info != nil && p.info.IsDir()}
	if p.path != p.asked {
		e.Real = p.path
	}
	return e
}

func (v *view) deny(p place, why string) {
	e := eventAt(evidence.EventDenied, p)
	e.Detail = why
	v.emit(e)
}

// mayChange checks a change to a resolved place, and records a refusal.
func (v *view) mayChange(p place, resolved sys.Errno) sys.Errno {
	switch {
	case !v.granted(p):
		v.deny(p, deniedOutside)
		return cmp.Or(resolved, sys.EACCES)
	case resolved == 0 && (!p.writable || v.isReserved(p)):
		v.deny(p, deniedReadOnly)
		return sys.EROFS
	}
	return resolved
}

// mayMove is mayChange for a name that is to be moved or removed. Mounts are kept by
// path, so moving a folder above one would expose what it hides.
func (v *view) mayMove(p place, resolved sys.Errno) sys.Errno {
	errno := v.mayChange(p, resolved)
	if errno == 0 && (v.mounts[p.path] != nil || v.mountNames[p.path] != nil || v.leadsToReserved(p)) {
		v.deny(p, deniedReadOnly)
		return sys.EPERM
	}
	return errno
}

func (v *view) isReserved(p place) bool {
	return slices.ContainsFunc(v.reserved, func(r string) bool { return paths.WithinPattern(strings.ToLower(p.path), r) })
}

// leadsToReserved reports a place at which a link or a moved folder could supply a reserved path.
func (v *view) leadsToReserved(p place) bool {
	return slices.ContainsFunc(v.reserved, func(r string) bool {
		return strings.HasPrefix(r, strings.ToLower(p.path)+"/")
	})
}

func (v *view) OpenFile(name string, flag sys.Oflag, _ fs.FileMode) (sys.File, sys.Errno) {
	v.mu.Lock()
	defer v.mu.Unlock()
	exclusive := flag&sys.O_EXCL != 0 && flag&sys.O_CREAT != 0
	p, errno := v.resolve(name, flag&sys.O_NOFOLLOW == 0 && !exclusive)
	isDir := p.info != nil && p.info.IsDir()
	changes := flag&(sys.O_CREAT|sys.O_TRUNC) != 0 || flag&(sys.O_RDWR|sys.O_WRONLY) != 0 && flag&sys.O_DIRECTORY == 0
	switch {
	case changes && !isDir:
		v.emit(eventAt(evidence.EventWrite, p))
		errno = v.mayChange(p, errno)
	case !p.isCode && p.path != "/":
		if v.emit(eventAt(evidence.EventRead, p)); !v.granted(p) {
			v.deny(p, deniedOutside)
		}
	}
	switch {
	case errno != 0:
		return nil, errno
	case p.hidden:
		v.deny(p, string(filerule.Hidden))
		return nil, sys.EACCES
	case p.info == nil && flag&sys.O_CREAT == 0:
		return nil, sys.ENOENT
	case p.info != nil && exclusive:
		return nil, sys.EEXIST
	case p.info != nil && p.info.Mode()&fs.ModeSymlink != 0:
		return nil, sys.ELOOP
	case isDir && changes:
		return nil, sys.EISDIR
	case !isDir && (flag&sys.O_DIRECTORY != 0 || strings.HasSuffix(name, "/")):
		return nil, sys.ENOTDIR
	case v.filesLeft <= 0 && p.path != "/":
		return nil, sys.EIO
	case isDir:
		v.filesLeft--
		return &directory{view: v, path: p.path, stat: wasm.NewStat_t(p.info)}, 0
	}
	return v.openRegular(p, flag)
}

func (v *view) openRegular(p place, flag sys.Oflag) (sys.File, sys.Errno) {
	mode := os.O_RDONLY
	for theirs, ours := range map[sys.Oflag]int{
		sys.O_RDWR: os.O_RDWR, sys.O_WRONLY: os.O_WRONLY, sys.O_CREAT: os.O_CREATE, sys.O_TRUNC: os.O_TRUNC,
		sys.O_EXCL: os.O_EXCL,
	} {
		if flag&theirs != 0 {
			mode |= ours
		}
	}
	c, err := p.store.open(p.name, mode)
	if err != nil {
		return nil, sys.UnwrapOSError(err)
	}
	v.filesLeft--
	f := &file{
		view: v, content: c, readable: flag&sys.O_WRONLY == 0, writable: flag&(sys.O_RDWR|sys.O_WRONLY) != 0,
		appends: flag&sys.O_APPEND != 0,
	}
	if n, ok := c.(*node); ok {
		f.decoy = n.decoy
	}
	return f, 0
}

func (v *view) Stat(name string) (wasm.Stat_t, sys.Errno)  { return v.stat(name, true) }
func (v *view) Lstat(name string) (wasm.Stat_t, sys.Errno) { return v.stat(name, false) }

func (v *view) stat(name string, follow bool) (wasm.Stat_t, sys.Errno) {
	v.mu.Lock()
	defer v.mu.Unlock()
	p, errno := v.resolve(name, follow)
	if p.info == nil {
		return wasm.Stat_t{}, cmp.Or(errno, sys.ENOENT)
	}
	return wasm.NewStat_t(p.info), 0
}

func (v *view) Readlink(name string) (string, sys.Errno) {
	v.mu.Lock()
	defer v.mu.Unlock()
	p, errno := v.resolve(name, false)
	if p.info == nil {
		return "", cmp.Or(errno, sys.ENOENT)
	}
	target, err := p.store.Readlink(p.name)
	return target, sys.UnwrapOSError(err)
}

// create makes a folder or a link, which the event describes.
func (v *view) create(name string, what evidence.Event, do func(place) error) sys.Errno {
	p, errno := v.resolve(name, false)
	if p.info != nil {
		return sys.EEXIST
	}
	e := eventAt(evidence.EventWrite, p)
	e.Dir, e.From = what.Dir, what.From
	v.emit(e)
	if errno = v.mayChange(p, errno); errno != 0 {
		return errno
	}
	if !what.Dir && v.leadsToReserved(p) {
		v.deny(p, deniedReadOnly)
		return sys.EROFS
	}
	return sys.UnwrapOSError(do(p))
}

func (v *view) Mkdir(name string, _ fs.FileMode) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.create(name, evidence.Event{Dir: true}, func(p place) error { return p.store.Mkdir(p.name, 0o755) })
}

func (v *view) Symlink(target, name string) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(target) > maxPath {
		return sys.ENAMETOOLONG
	}
	target = strings.Clone(target) // it points into the module's memory
	return v.create(name, evidence.Event{From: target}, func(p place) error { return p.store.Symlink(target, p.name) })
}

func (v *view) Link(from, name string) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	old, errno := v.resolve(from, false)
	if old.info == nil {
		return cmp.Or(errno, sys.ENOENT)
	}
	return v.create(name, evidence.Event{From: old.path}, func(p place) error {
		if p.mount != old.mount {
			return sys.EPERM
		}
		return p.store.Link(old.name, p.name)
	})
}

func (v *view) Rename(from, to string) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	old, oldErrno := v.resolve(from, false)
	p, errno := v.resolve(to, false)
	e := eventAt(evidence.EventRename, p)
	e.From = old.path
	v.emit(e)
	if errno = cmp.Or(v.mayMove(old, oldErrno), v.mayMove(p, errno)); errno != 0 {
		return errno
	}
	if p.mount != old.mount {
		return sys.ENOTSUP
	}
	return sys.UnwrapOSError(p.store.Rename(old.name, p.name))
}

func (v *view) Unlink(name string) sys.Errno { return v.remove(name, false, sys.EISDIR) }
func (v *view) Rmdir(name string) sys.Errno  { return v.remove(name, true, sys.ENOTDIR) }

func (v *view) remove(name string, dir bool, wrongKind sys.Errno) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	p, errno := v.resolve(name, false)
	if p.info != nil && p.info.IsDir() != dir {
		return wrongKind
	}
	v.emit(eventAt(evidence.EventDelete, p))
	if errno = v.mayMove(p, errno); errno != 0 {
		return errno
	}
	return sys.UnwrapOSError(p.store.Remove(p.name))
}

func (v *view) Utimens(name string, accessed, modified int64) sys.Errno {
	v.mu.Lock()
	defer v.mu.Unlock()
	p, errno := v.resolve(name, true)
	if errno = v.mayChange(p, errno); errno != 0 {
		return errno
	}
	moment := func(nanoseconds int64) time.Time {
		if nanoseconds == sys.UTIME_OMIT {
			return time.Time{}
		}
		return time.Unix(0, nanoseconds)
	}
	return sys.UnwrapOSError(p.store.Chtimes(p.name, moment(accessed), moment(modified)))
}
