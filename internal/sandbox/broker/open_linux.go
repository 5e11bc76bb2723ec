package broker

import (
	"cmp"
	"errors"
	"path"
	"strconv"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/view"
)

func (c *call) open(a arg, flags int, mode uint32) error {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	switch {
	case flags&unix.O_PATH != 0 && c.View != nil:
		return c.openHandle(a, flags)
	case flags&unix.O_PATH != 0:
		return errContinue // whatever the path then is, this flag gives no contents
	case flags&(unix.O_CREAT|unix.O_DIRECTORY) == unix.O_CREAT|unix.O_DIRECTORY:
		return unix.EINVAL
	case flags&unix.O_TMPFILE == unix.O_TMPFILE:
		return c.openNameless(a, flags, mode)
	case flags&unix.O_NOFOLLOW != 0, flags&exclusive == exclusive:
		a.flags = noFollow
	}
	if flags&unix.O_CREAT == 0 {
		p, err := c.resolve(a, existing)
		if err != nil {
			c.reportMissing(a, err, filerule.Missing)
			return err
		}
		return c.openExisting(p, flags)
	}
	for {
		p, err := c.resolve(a, creating)
		switch {
		case err != nil:
			return c.explainMissing(a, err)
		case p.exists() && flags&unix.O_EXCL != 0:
			return unix.EEXIST
		case p.is(unix.S_IFDIR), p.slash != "":
			return unix.EISDIR
		case p.exists():
			return c.openExisting(p, flags)
		}
		// If another program makes the file meanwhile, that one must be judged.
		err = c.create(p, flags, mode)
		if !errors.Is(err, unix.EEXIST) || flags&unix.O_EXCL != 0 {
			return err
		}
	}
}

// explainMissing reports a write that failed because the sandbox lacks a folder of the user's.
func (c *call) explainMissing(a arg, err error) error {
	if asked, _ := c.text(a.address); errors.Is(err, unix.ENOENT) && path.IsAbs(asked) {
		if asked = path.Clean(asked); c.judge.Of(filerule.File{Path: asked}).Area.Access == filerule.Closed {
			c.Refused(asked, filerule.Outside)
		}
	}
	return err
}

// reportMissing carries out Rules.ReportMissing, for the error with which a path was looked up.
func (c *call) reportMissing(a arg, err error, why filerule.Reason) {
	if !c.Rules.ReportMissing || !errors.Is(err, unix.ENOENT) {
		return
	}
	asked, _ := c.text(a.address)
	if asked != "" && !path.IsAbs(asked) {
		if dir, err := c.find(arg{dir: a.dir, flags: byDescriptor}, "", existing); err == nil {
			asked = path.Join(dir.path, asked)
		}
	}
	if path.IsAbs(asked) {
		c.Refused(path.Clean(asked), why)
	}
}

func (c *call) create(p *place, flags int, mode uint32) error {
	if file := newFile(unix.S_IFREG); flags&unix.O_ACCMODE != unix.O_WRONLY || !c.isCheckout(p, file) {
		if err := c.mayChange(p, file); err != nil {
			return err
		}
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	fd, err := unix.Openat(p.dir, p.name, flags|unix.O_EXCL|unix.O_CLOEXEC, mode&0o7777)
	if err != nil {
		return err
	}
	c.remember(p)
	c.changed(p)
	return c.give(fd, flags)
}

func (c *call) openNameless(a arg, flags int, mode uint32) error {
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	}
	if v := c.verdict(p, p); v.WhyNotChange() != "" || v.Area.Access == filerule.Save || p.single != nil {
		return unix.EOPNOTSUPP // programs then make a file with a name
	}
	if err := cmp.Or(c.checkWritable(p), c.takeUmask()); err != nil {
		return err
	}
	fd, err := unix.Openat(p.file, ".", flags|unix.O_CLOEXEC, mode&0o7777)
	if err != nil {
		return err
	}
	return c.give(fd, flags)
}

func (c *call) openExisting(p *place, flags int) error {
	own := flags&^(unix.O_CREAT|unix.O_EXCL|unix.O_NOFOLLOW) | unix.O_NOCTTY | unix.O_CLOEXEC
	v, err := c.mayOpen(p, flags)
	fd := -1
	switch {
	case err != nil:
	case flags&unix.O_DIRECTORY != 0 && !v.Hidden && c.View == nil:
		// Handing a file over costs more than all the rest. Whatever the path then is, this flag gives only names.
		c.touch(p, v.Area, false)
		return errContinue
	case v.Hidden:
		data, ok := c.insteadOfHidden(p)
		if !ok || flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 {
			return c.refuse(p.path, filerule.Hidden)
		}
		fd, err = c.openCopy(data, own)
	case p.is(unix.S_IFIFO) && p.path != "" && flags&unix.O_NONBLOCK == 0:
		return c.openPipe(p, own, flags)
	case p.is(unix.S_IFCHR) && p.stat.Rdev == unix.Mkdev(5, 0):
		fd, err = c.openTerminal(own)
	case p.is(unix.S_IFCHR) && p.stat.Rdev == unix.Mkdev(5, 2) && c.View != nil:
		fd, err = c.newTerminal(p, own)
	case v.GitConfig && flags&unix.O_ACCMODE != unix.O_WRONLY:
		fd, err = c.openGitConfig(p, own)
	default:
		fd, err = c.reopen(p, own)
	}
	if err != nil {
		return err
	}
	c.touch(p, v.Area, flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0)
	return c.give(fd, flags)
}

// insteadOfHidden returns what the caller may read in the place of a hidden file. Git gets no stand-in, as it would commit that.
func (c *call) insteadOfHidden(p *place) (data []byte, ok bool) {
	if data, ok = c.judge.StandIn(p.path); ok && !c.isGit() {
		return data, true
	}
	return c.trackedContents(p)
}

// mayOpen checks all but whether the file is hidden.
func (c *call) mayOpen(p *place, flags int) (v filerule.Verdict, err error) {
	switch {
	case flags&unix.O_DIRECTORY != 0 && !p.is(unix.S_IFDIR):
		return v, unix.ENOTDIR
	case p.is(unix.S_IFLNK):
		return v, unix.ELOOP
	case p.single != nil && p.is(unix.S_IFDIR):
		return v, unix.EACCES // a lock can be a folder, and its .. is the real folder
	case p.mount != nil && p.mount.Kind != view.Device && (p.is(unix.S_IFCHR) || p.is(unix.S_IFBLK)):
		return v, unix.EACCES
	case p.mount != nil && p.mount.Kind != view.Proc && isProc(p):
		return v, unix.EACCES // another /proc, mounted in a granted folder
	case c.View == nil && isProc(p):
		// The kernel lets a namespace's uid_map be written only by one who opened it from close by.
		if err = c.checkProc(p.path); err == nil && c.WritesOnlyProc && flags&unix.O_ACCMODE == unix.O_WRONLY {
			err = errContinue
		}
	}
	if err != nil || p.is(unix.S_IFDIR) {
		return c.verdict(p, p), err
	}
	if flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 {
		if err := c.mayChange(p, p); err != nil {
			return v, err
		}
	}
	v = c.verdict(p, p)
	granted := v.Area.Access != filerule.Own && v.Area.Path != p.path
	if p.is(unix.S_IFIFO) && granted && !c.isMade(p) {
		return v, c.refuse(p.path, filerule.Pipe)
	}
	if c.isOthersSave(p, v) {
		return v, c.refuse(p.path, filerule.NotSaved)
	}
	return v, nil
}

// reopen opens the very file that was judged.
func (b *Broker) reopen(p *place, flags int) (fd int, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		fd, err = unix.Openat(b.ownFDs, strconv.Itoa(p.file), flags, 0)
	}
	return fd, err
}
