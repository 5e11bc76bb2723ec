package broker

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/filerule"
)

// kindOf returns a file's type as the rules know it.
func kindOf(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// verdict judges a place as if the file in what were there. That is its own file, one
// that is to be moved there, or a description of one that is to be made.
func (c *call) verdict(p, what *place) filerule.Verdict {
	if p.path == "" {
		return filerule.Verdict{}
	}
	file := filerule.File{Path: p.path, Type: kindOf(what.stat.Mode)}
	var unread error
	if what.is(unix.S_IFREG) {
		file.Peek = func() (data []byte) { data, unread = c.contents(what, filerule.PeekSize); return data }
	}
	if p.single != nil {
		file.Path = p.single.Path
	}
	v := c.judge.Of(file)
	if v.Area.Access == filerule.Own && p.single == nil && c.isNamed(p.path) {
		v.Area.Access = filerule.Closed
	}
	// A link that bears a hidden or protected name passes that on to what it leads to.
	for _, file.Path = range p.aliases {
		other := c.judge.Of(file)
		v.Loose = false
		v.Hidden, v.Protected, v.GitConfig = v.Hidden || other.Hidden, v.Protected || other.Protected, v.GitConfig ||
			other.GitConfig
	}
	// What cannot be searched may hold a key. The command can cause that, as by lowering init's limit on files.
	if unread != nil {
		v.Hidden, v.Protected = true, true
	}
	// The user's git writes its next config there, tokens and all. The command may use only one that it made there.
	if v.GitLock && what.exists() && (what != p || !c.isMade(p)) {
		v.Hidden, v.Protected, v.Obeyed = what == p, true, true
	}
	return v
}

// newFile describes a file that is to be made.
func newFile(kind uint32) *place { return &place{file: -1, stat: unix.Stat_t{Mode: kind}} }

// mayChange returns an error if what, at a place, cannot be made, changed or removed.
func (c *call) mayChange(p, what *place) error {
	v := c.verdict(p, what)
	switch why := v.WhyNotChange(); {
	case why != "" && !p.exists() && kindOf(what.stat.Mode).IsDir():
		return c.refuse(p.path+"/", why)
	case why != "":
		return c.refuse(p.path, why)
	case c.isOthersSave(p, v):
		return c.refuse(p.path, filerule.NotSaved)
	}
	return c.checkWritable(p)
}

// checkWritable does for the broker what Landlock does for the command, and with a view, what mounts do.
func (c *call) checkWritable(p *place) error {
	if p.single == nil && p.mount != nil && !p.mount.Writable {
		return unix.EROFS
	}
	if p.path != "" && p.single == nil &&
		(!paths.Within(p.path, c.Writable...) || paths.Within(p.path, filerule.SingleFolders)) {
		return unix.EACCES
	}
	return nil
}

func (c *call) isOthersSave(p *place, v filerule.Verdict) bool {
	return v.Area.Access == filerule.Save && p.exists() && !c.isMade(p)
}

// contents reads a regular file, up to a limit.
func (c *call) contents(p *place, limit int64) ([]byte, error) {
	fd, err := c.reopen(p, unix.O_RDONLY|unix.O_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), p.path)
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// mayTidy is mayChange for removing a file or setting its mode, which git does to the config of a new repository.
func (c *call) mayTidy(p *place) error {
	if c.isMade(p) && c.verdict(p, p).GitConfig {
		return nil
	}
	return c.mayChange(p, p)
}
