package broker

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/view"
)

// With a view, the kernel is never left to follow a link or a "..", as either would lead into this machine's own tree.

// outside returns the path by which init reaches one of the sandbox's that holds no link.
func (b *Broker) outside(inside string) string {
	if b.View != nil {
		inside, _ = b.mounts.Outside(inside)
	}
	return inside
}

// Locate is outside for any absolute path. It must not be called once the broker serves.
func (b *Broker) Locate(inside string) (string, error) {
	c := &call{Broker: b}
	defer c.dropHeld()
	p, err := c.find(arg{dir: unix.AT_FDCWD}, inside, existing)
	if err != nil {
		return "", err
	}
	return p.outside, nil
}

// bringInside turns a place that the kernel has named into one of the view.
func (c *call) bringInside(p *place) error {
	if p.outside, p.path = p.path, c.mounts.Inside(p.path); p.path == "" {
		return unix.EACCES
	}
	// By a race the command can get a handle of any file, and a removed one is not looked up again.
	if paths.Within(p.path, filerule.SingleFolders) && !c.liesAtTwin(p) || c.mounts.Respelled(p.path) {
		return unix.EACCES
	}
	_, p.mount = c.mounts.Outside(p.path)
	return nil
}

// isHeld reports whether a place is, or leads to, a mount.
func (c *call) isHeld(p *place) bool {
	return c.View != nil && p.single == nil && c.mounts.Holds(p.outside)
}

// walkView is walk with a view.
func (c *call) walkView(p *place, rest []string, follow bool, how lookup) error {
	at := "/"
	if p.dir != c.root {
		if err := c.describe(p); err != nil {
			return err
		} else if !p.is(unix.S_IFDIR) {
			return unix.ENOTDIR
		} else if at = p.path; p.stat.Nlink == 0 {
			return unix.ENOENT
		}
	}
	for links, direct := 0, true; ; direct = false {
		if last := len(rest) - 1; direct && last > 0 && !slices.Contains(rest, "..") && rest[last] != "." {
			// Nearly every path holds no link before its last name, and then one call finds it.
			if err := c.enterView(p, path.Join(at, path.Join(rest[:last]...)), rest[last], true, how); err == nil {
				rest = nil
			} else if !errors.Is(err, unix.ELOOP) {
				return err
			}
		}
		if len(rest) > 0 {
			if err := c.enterView(p, at, rest[0], len(rest) == 1, how); err != nil {
				return err
			}
			rest = rest[1:]
		}
		if p.is(unix.S_IFLNK) && (follow || len(rest) > 0) {
			if links++; links > maxLinks || p.single != nil {
				return unix.ELOOP
			}
			target, err := c.followInView(p, rest)
			switch {
			case err != nil:
				return err
			case target != "":
				if at, rest = path.Dir(p.path), append(names(target), rest...); path.IsAbs(target) {
					at = "/"
				}
				continue
			case len(rest) > 0:
				return unix.ENOTDIR
			}
		}
		if len(rest) == 0 {
			return nil
		} else if at = p.path; !p.is(unix.S_IFDIR) {
			return unix.ENOTDIR
		}
	}
}

// enterView looks up a name in a folder. Only the last name may be missing, and then only if it is to be made.
func (c *call) enterView(p *place, dir, name string, last bool, how lookup) (err error) {
	p.dir, p.name, p.path, p.single = -1, name, path.Join(dir, name), nil
	if last && how != existing {
		folder, _ := c.mounts.Outside(dir)
		if p.dir, err = c.openShown(dir, folder, unix.O_DIRECTORY); err != nil {
			return err
		}
	}
	if last {
		c.redirect(p, how)
	}
	if p.single != nil {
		p.outside, p.mount = c.mounts.Outside(p.single.Folder)
		p.outside += "/" + name
		p.file, err = c.hold(unix.Openat(p.dir, name, pathOnly|unix.O_NOFOLLOW, 0))
	} else {
		p.outside, p.mount = c.mounts.Outside(p.path)
		p.file, err = c.openShown(p.path, p.outside, unix.O_NOFOLLOW)
	}
	if err == nil {
		return unix.Fstat(p.file, &p.stat)
	} else if p.file = -1; last && errors.Is(err, unix.ENOENT) && p.outside != "" && !c.isHeld(p) {
		return nil
	}
	return err
}

// openShown takes a handle of a file, if the command may know of it.
func (c *call) openShown(inside, outside string, flags uint64) (int, error) {
	foreign := func() bool { return paths.Within(inside, "/proc") && !c.showsInProc(inside) }
	switch dir, name := path.Split(inside); {
	case outside == "", paths.Within(inside, filerule.SingleFolders), foreign():
		return -1, unix.ENOENT
	case dir == terminals && name != "ptmx":
		return c.ownTerminal(inside)
	}
	fd, err := c.hold(unix.Openat2(unix.AT_FDCWD, outside,
		&unix.OpenHow{Flags: pathOnly | flags, Resolve: unix.RESOLVE_NO_SYMLINKS}))
	if err == nil && foreign() {
		return -1, unix.ENOENT // the process has ended, and its id may be another's by now
	} else if err == nil && c.mounts.Respelled(inside) {
		return -1, unix.EACCES
	}
	return fd, err
}

// followInView returns the path that a link holds. For a link of /proc to a
// file that has no name, it puts that file in p instead, and returns "".
func (c *call) followInView(p *place, rest []string) (string, error) {
	if !isOpenFileLink(p) {
		p.aliases = append(p.aliases, path.Join(p.path, path.Join(rest...)))
		return c.linkText(p)
	}
	file := &place{dir: -1, asked: p.asked, slash: p.slash}
	var err error
	if file.file, err = c.hold(unix.Open(p.outside, pathOnly, 0)); err != nil {
		return "", err
	} else if err := c.describe(file); err != nil {
		return "", err
	}
	if file.path != "" && (file.stat.Nlink > 0 || !file.is(unix.S_IFREG)) {
		return file.path, nil // and is looked up like any other
	}
	*p = *file
	return "", nil
}

func isOpenFileLink(p *place) bool {
	return p.mount != nil && p.mount.Kind == view.Proc && path.Dir(p.path) != "/proc" && p.name != "root"
}

// linkText returns what a link holds, as the command is to see it.
func (c *call) linkText(p *place) (string, error) {
	switch p.path {
	case "/proc/self":
		return c.status("Tgid"), nil
	case "/proc/thread-self":
		return c.status("Tgid") + "/task/" + strconv.Itoa(int(c.thread)), nil
	}
	n, err := unix.Readlinkat(p.file, "", c.buffer[:])
	if err != nil {
		return "", err
	}
	text := string(c.buffer[:n])
	if !isOpenFileLink(p) || !path.IsAbs(text) || strings.HasPrefix(text, "/memfd:") {
		return text, nil
	}
	if text = c.mounts.Inside(text); text == "" {
		return "", unix.EACCES
	}
	return text, nil
}

// publicInProc are the parts of /proc that tell of no other process, connection or key.
var publicInProc = []string{
	"", "self", "thread-self", "mounts", "sys", "cpuinfo", "meminfo", "stat", "uptime", "loadavg", "version",
	"filesystems", "vmstat", "swaps", "cgroups", "diskstats", "pressure", "zoneinfo",
}

func (c *call) showsInProc(inside string) bool {
	parts := strings.Split(inside+"/", "/")[2:]
	id, err := strconv.Atoi(parts[0])
	if err != nil {
		return slices.Contains(publicInProc, parts[0])
	}
	// The network is this machine's, and a call's arguments can hold View.Pass.
	return c.View.Mark.Has(id) && !slices.Contains(parts, "net") && !slices.Contains(parts, "syscall")
}

// terminals is this machine's own folder, so the command finds only those in it that it made.
const terminals = "/dev/pts/"

func (c *call) newTerminal(p *place, flags int) (int, error) {
	fd, err := c.reopen(p, flags)
	if err != nil {
		return -1, err
	}
	if number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN); err == nil {
		name := terminals + strconv.Itoa(int(number))
		if old, known := c.terminals[name]; known {
			unix.Close(old)
		}
		// The number is given out again once the terminal is closed, but this handle stays with the old one.
		c.terminals[name], _ = unix.Open(name, pathOnly|unix.O_NOFOLLOW, 0)
	}
	return fd, nil
}

func (c *call) ownTerminal(name string) (int, error) {
	var stat unix.Stat_t
	if fd, known := c.terminals[name]; known && unix.Fstat(fd, &stat) == nil && stat.Nlink > 0 {
		return fd, nil
	}
	return -1, unix.ENOENT
}
