package broker

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
)

// ends resolves both ends of a link or a rename.
func (c *call) ends(source, target arg, how lookup) (from, to *place, err error) {
	if from, err = c.resolve(source, how); err != nil {
		return nil, nil, err
	} else if !from.exists() {
		return nil, nil, unix.ENOENT
	}
	if to, err = c.resolve(target, creating); err != nil {
		return nil, nil, c.explainMissing(target, err)
	}
	if to.single != nil && !from.is(unix.S_IFREG) {
		return nil, nil, c.refuse(to.path, filerule.Outside)
	}
	if from.mount != to.mount {
		return nil, nil, unix.EXDEV
	}
	return from, to, nil
}

// link treats a second name as a change: the file could be read and written through it.
func (c *call) link(source, target arg) error {
	from, to, err := c.ends(source, target, existing)
	switch {
	case err != nil:
		return err
	case to.exists():
		return unix.EEXIST
	}
	if v := c.verdict(from, from); v.Area.Access == filerule.Code || v.Area.Access == filerule.Read && !v.Hidden {
		return unix.EXDEV // programs then copy it
	}
	if err := c.mayMove(from, to); err != nil {
		return err
	}
	if err := unix.Linkat(c.ownFDs, strconv.Itoa(from.file), to.dir, to.name+to.slash,
		unix.AT_SYMLINK_FOLLOW); err != nil {
		return err
	}
	c.remember(to)
	c.changed(to)
	return nil
}

func (c *call) rename(source, target arg, flags uint) error {
	from, to, err := c.ends(source, target, byName)
	switch {
	case err != nil:
		return err
	case flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0:
		return unix.EINVAL
	case flags == 0 && from.is(unix.S_IFREG) && c.verdict(to, from).GitConfig:
		return c.replaceGitConfig(from, to)
	}
	err = c.mayMove(from, to)
	if err == nil && to.exists() {
		if flags&unix.RENAME_EXCHANGE == 0 {
			err = c.mayChange(to, to)
		} else if err = c.mayMove(to, from); from.single != nil && !to.is(unix.S_IFREG) {
			err = unix.EXDEV
		}
	}
	if err != nil {
		return err
	}
	if c.isHeld(from) || c.isHeld(to) {
		return unix.EBUSY
	}
	if err = unix.Renameat2(from.dir, from.name+from.slash, to.dir, to.name+to.slash, flags); err != nil {
		return err
	}
	if flags&unix.RENAME_EXCHANGE == 0 {
		if to.exists() {
			c.forget(to)
		}
		if from.single != nil {
			delete(from.single.made, from.name)
		}
	}
	c.remember(to)
	c.changed(from, to)
	return nil
}

// mayMove returns an error if a file, or anything in a folder, must not get another name.
func (c *call) mayMove(from, to *place) error {
	if err := c.mayChange(from, from); err != nil {
		return err
	}
	before, after := c.verdict(from, from), c.verdict(to, from)
	switch {
	case before.Hidden && !after.Hidden:
		return c.refuse(from.path, filerule.HiddenWrite)
	case before.GitConfig && !after.GitConfig:
		return c.refuse(from.path, filerule.Protected)
	case before.Area.Access == filerule.Own && c.judge.LeadsToRules(from.path):
		return unix.EBUSY // a grant would move along, to a path where no rule applies
	}
	if why := after.WhyNotChange(); why != "" {
		return c.refuse(to.path, why)
	}
	if err := c.checkWritable(to); err != nil || !from.is(unix.S_IFDIR) {
		return err
	}
	if before.Area.Access == filerule.Own && after.Area.Access == filerule.Own {
		return nil
	}
	// Like a link, it does not take a name such as .github, below which something is obeyed.
	if c.verdict(to, newFile(unix.S_IFLNK)).Obeyed {
		return c.refuse(to.path, filerule.Protected)
	}
	return c.mayMoveContents(from.file, from.path, to.path)
}

// mayMoveContents judges all that a folder holds, at its present path and at its new one.
func (c *call) mayMoveContents(dir int, from, to string) error {
	if len(from) > unix.PathMax {
		return unix.ENAMETOOLONG
	}
	fd, err := unix.Openat(dir, ".", unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	folder := os.NewFile(uintptr(fd), from)
	defer folder.Close()
	entries, err := folder.Readdirnames(-1)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = c.mayMoveEntry(fd, entries[i], from, to)
	}
	return err
}

func (c *call) mayMoveEntry(dir int, name, from, to string) (err error) {
	p := &place{path: from + "/" + name}
	if p.file, err = unix.Openat(dir, name, pathOnly|unix.O_NOFOLLOW, 0); errors.Is(err, unix.ENOENT) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(p.file)
	if err := unix.Fstat(p.file, &p.stat); err != nil {
		return err
	}
	moved := &place{path: to + "/" + name}
	before := c.verdict(p, p)
	switch why := filerule.WhyNotMove(before, c.verdict(moved, p)); {
	case why != "" && (before.Protected || before.Hidden):
		return c.refuse(p.path, why)
	case why != "":
		return c.refuse(moved.path, why)
	case p.is(unix.S_IFDIR):
		return c.mayMoveContents(p.file, p.path, moved.path)
	}
	return nil
}
