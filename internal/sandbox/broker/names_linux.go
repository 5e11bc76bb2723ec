package broker

import (
	"cmp"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/view"
)

// add makes a new name that is to be of a kind.
func (c *call) add(a arg, kind uint32, do func(dir int, name string) error) error {
	p, err := c.resolve(a, byName)
	switch {
	case err != nil:
		return err
	case p.exists():
		return unix.EEXIST
	case p.single != nil && kind != unix.S_IFDIR:
		return c.refuse(p.path, filerule.Outside)
	}
	if kind != unix.S_IFDIR || !c.judge.LeadsToOwn(p.path) {
		err = c.mayChange(p, newFile(kind))
	}
	if err = cmp.Or(err, c.takeUmask()); err == nil {
		err = do(p.dir, p.name+p.slash)
	}
	if err == nil {
		c.remember(p)
		c.changed(p)
	}
	return err
}

func (c *call) mkdir(a arg, mode uint32) error {
	return c.add(a, unix.S_IFDIR, func(dir int, name string) error { return unix.Mkdirat(dir, name, mode) })
}

func (c *call) mknod(a arg, mode uint32) error {
	kind := cmp.Or(mode&unix.S_IFMT, unix.S_IFREG)
	if kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return unix.EPERM
	}
	return c.add(a, kind, func(dir int, name string) error { return unix.Mknodat(dir, name, mode, 0) })
}

func (c *call) symlink(address uint64, a arg) error {
	target, err := c.text(address)
	if err != nil {
		return err
	}
	return c.add(a, unix.S_IFLNK, func(dir int, name string) error { return unix.Symlinkat(target, dir, name) })
}

func (c *call) remove(a arg, flags int) error {
	p, err := c.resolve(a, byName)
	switch {
	case err != nil:
		return err
	case !p.exists():
		return unix.ENOENT
	}
	if !c.isCheckout(p, p) {
		if err := c.mayTidy(p); err != nil {
			return err
		}
	}
	if c.isHeld(p) {
		return unix.EBUSY
	}
	if err := unix.Unlinkat(p.dir, p.name+p.slash, flags); err != nil {
		return err
	}
	c.forget(p)
	c.changed(p)
	return nil
}

// change alters a file that exists. The function gets a path that leads to the judged file.
func (c *call) change(a arg, may func(*place) error, do func(file string) error) error {
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	}
	// A twin's descriptor has no path in the sandbox, and the command can hold one only by leave of the broker.
	if a.flags&byDescriptor == 0 || !c.holdsTwin(p) {
		err = may(p)
	}
	if err != nil {
		return err
	} else if p.mount != nil && p.mount.Kind == view.Device {
		return unix.EPERM
	}
	if err = do(throughProc(p.file)); err == nil {
		c.changed(p)
	}
	return err
}

func (c *call) chmod(a arg, mode uint64) error {
	return c.change(a, c.mayTidy, func(file string) error { return unix.Chmod(file, uint32(mode)&0o7777) })
}

// maxAttribute is the kernel's limit on an attribute's value, and on a list of their names.
const maxAttribute = 64 << 10

// setAttribute is brokered because an access list, which is an attribute, changes the mode.
func (c *call) setAttribute(a arg) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	} else if c.args[3] > maxAttribute {
		return unix.E2BIG
	}
	value := make([]byte, c.args[3])
	if err := c.read(value, c.args[2]); err != nil {
		return err
	}
	return c.change(a, c.mayTidy, func(file string) error { return unix.Setxattr(file, name, value, c.int(4)) })
}

func (c *call) removeAttribute(a arg) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	}
	return c.change(a, c.mayTidy, func(file string) error { return unix.Removexattr(file, name) })
}

func (c *call) truncate(a arg, size int64) error {
	may := func(p *place) error {
		if err := c.mayChange(p, p); err != nil || c.View == nil || !p.is(unix.S_IFREG) || size <= p.stat.Size {
			return err
		}
		// With a view, init does not share the command's limits.
		var limit unix.Rlimit
		err := unix.Prlimit(int(c.thread), unix.RLIMIT_FSIZE, nil, &limit)
		if err == nil && uint64(size) > limit.Cur {
			return unix.EFBIG
		}
		return err
	}
	return c.change(a, may, func(file string) error { return unix.Truncate(file, size) })
}
