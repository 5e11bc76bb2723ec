package broker

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/ownthread"
)

// single is a file that is granted alone. The command sees it in a folder that is not the real one.
type single struct {
	filerule.Single
	dir, name string          // of Path
	folder    int             // the real folder
	made      map[string]bool // the temporary twins that the command made there
}

// takeSingles opens the real folders, and then puts them out of the command's reach.
func (b *Broker) takeSingles() error {
	mounted := false
	for _, one := range b.Rules.Singles {
		s := &single{Single: one, dir: path.Dir(one.Path), name: path.Base(one.Path), made: map[string]bool{}}
		if i := slices.IndexFunc(b.singles, func(other *single) bool { return other.Folder == s.Folder }); i >= 0 {
			s.folder, b.singles = b.singles[i].folder, append(b.singles, s)
			continue
		}
		var err error
		if s.folder, err = unix.Open(b.outside(s.Folder), pathOnly|unix.O_DIRECTORY, 0); err != nil {
			return fmt.Errorf("opening the folder of %s: %w", s.Path, err)
		}
		b.singles = append(b.singles, s)
		mounted = b.View == nil && unix.Unmount(s.Folder, unix.MNT_DETACH) != nil || mounted
	}
	if !mounted {
		return nil
	}
	// In a container init cannot unmount. A mode does as well, unless the command can be root of a namespace.
	if b.Nested {
		return errors.New("this wall cannot grant a browser one file alone; grant its folder")
	}
	if unix.Chmod(filerule.SingleFolders, 0) == nil {
		return nil
	}
	return ownthread.Run(func() error { return cmp.Or(b.Unprivileged(), unix.Chmod(filerule.SingleFolders, 0)) })
}

// redirect moves a lookup to the real folder, if it is of a granted file or of one of its twins.
func (c *call) redirect(p *place, how lookup) {
	p.single = nil
	for _, s := range c.singles {
		if path.Dir(p.path) != s.dir {
			continue
		}
		if filerule.IsShared(s.name, p.name) || s.made[p.name] || how == creating && c.isNewTwin(s, p) {
			p.dir, p.single = s.folder, s
			return
		}
	}
}

// isNewTwin reports whether a name is one for a temporary twin, and is free in both folders.
func (c *call) isNewTwin(s *single, p *place) bool {
	if !s.Write || !filerule.IsTemporary(s.name, p.name) {
		return false
	}
	var stat unix.Stat_t
	return errors.Is(unix.Fstatat(s.folder, p.name, &stat, noFollow), unix.ENOENT) &&
		errors.Is(unix.Fstatat(p.dir, p.name, &stat, noFollow), unix.ENOENT)
}

// holdsTwin reports whether an open file is a writable granted file, or one of its twins.
func (c *call) holdsTwin(p *place) bool {
	name := path.Base(p.path)
	return slices.ContainsFunc(c.singles, func(s *single) bool {
		var stat unix.Stat_t
		return s.Write && (filerule.IsShared(s.name, name) || s.made[name]) &&
			unix.Fstatat(s.folder, name, &stat, noFollow) == nil && idOf(&stat) == idOf(&p.stat)
	})
}

// isTwinName reports whether a path with this last name can be a granted file or one of its twins.
func (c *call) isTwinName(name string) bool {
	return slices.ContainsFunc(c.singles, func(s *single) bool { return filerule.IsShared(s.name, name) || s.made[name] })
}

// liesAtTwin reports whether a place that the kernel has named is, or last was, a granted file or one of its twins.
func (c *call) liesAtTwin(p *place) bool {
	dir, name := path.Dir(p.outside), path.Base(p.outside)
	return c.holdsTwin(p) || slices.ContainsFunc(c.singles, func(s *single) bool {
		return filerule.IsShared(s.name, name) && dir == c.outside(s.Folder)
	})
}
