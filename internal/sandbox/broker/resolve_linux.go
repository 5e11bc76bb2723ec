package broker

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/view"
)

const (
	maxLinks = 40
	pathOnly = unix.O_PATH | unix.O_CLOEXEC
)

// place is where a path leads. The descriptors keep it from changing while it is judged.
type place struct {
	dir     int    // the folder that holds it, if it was looked up by name
	name    string // in dir
	slash   string // "/" if the path ended in one
	file    int    // -1 if nothing is there
	stat    unix.Stat_t
	path    string   // in the sandbox, with no links; "" for a pipe or another file with no name
	aliases []string // its paths through each link that was followed
	single  *single  // set if it lies in the real folder of a file that is granted alone

	// With a view:
	outside string      // its path on this machine
	mount   *view.Mount // that holds it
	asked   string      // the caller's own spelling
}

func (p *place) exists() bool { return p.file >= 0 }

func (p *place) is(kind uint32) bool { return p.exists() && p.stat.Mode&unix.S_IFMT == kind }

// lookup says how a path is used.
type lookup int

const (
	existing lookup = iota // only the file matters
	byName                 // the folder and the name matter, and the file may be missing
	creating               // as byName, and a missing file is to be made, so it may be a new twin
)

// resolve finds a path as the kernel would for the caller.
func (c *call) resolve(a arg, how lookup) (*place, error) {
	var path string
	var err error
	if a.flags&byDescriptor == 0 {
		if path, err = c.text(a.address); err != nil {
			return nil, err
		}
	}
	return c.find(a, path, how)
}

// find is resolve for a path that has been copied.
func (c *call) find(a arg, path string, how lookup) (*place, error) {
	if path == "" && a.flags&(unix.AT_EMPTY_PATH|byDescriptor) == 0 {
		return nil, unix.ENOENT
	}
	start, err := c.start(a.dir, path)
	if err != nil {
		return nil, err
	}
	p := &place{dir: -1, file: start, asked: path}
	if path == "" {
		return p, c.describe(p)
	}
	if c.View == nil && how == existing && !c.isTwinName(path[strings.LastIndexByte(path, '/')+1:]) {
		// Nearly every path holds no link, and then one call finds it.
		if p.file, err = c.withoutLinks(start, "./"+path); err == nil {
			return p, c.describe(p)
		} else if !errors.Is(err, unix.ELOOP) {
			return nil, err
		}
	}
	if strings.HasSuffix(path, "/") {
		p.slash = "/"
	}
	p.dir = start
	walk := c.walk
	if c.View != nil {
		walk = c.walkView
	}
	if err = walk(p, names(path), a.flags&noFollow == 0 || how == existing && p.slash != "", how); err != nil {
		return nil, err
	}
	switch {
	case !p.exists() && how == existing:
		return p, unix.ENOENT
	case p.slash != "" && how == existing && !p.is(unix.S_IFDIR):
		return nil, unix.ENOTDIR
	}
	return p, nil
}

// start returns the folder from which the caller looks a path up.
func (c *call) start(dir int, path string) (int, error) {
	link := "/fd/" + strconv.Itoa(dir)
	switch absolute := strings.HasPrefix(path, "/"); {
	case absolute && !c.Nested:
		return c.root, nil
	case absolute:
		link = "/root"
	case dir == unix.AT_FDCWD:
		link = "/cwd"
	default:
		if fd, err := c.copyOf(dir); err == nil {
			return fd, nil
		}
	}
	fd, err := c.hold(unix.Openat(c.proc, strconv.Itoa(int(c.thread))+link, pathOnly, 0))
	if errors.Is(err, unix.ENOENT) {
		return -1, unix.EBADF
	}
	return fd, err
}

// copyOf takes a copy of a descriptor of the caller's. Where that works, it is far quicker than /proc.
func (c *call) copyOf(theirs int) (int, error) {
	const ofThread, most = unix.O_EXCL, 32
	pidfd, known := c.pidfds[c.thread]
	if !known {
		pidfd, _ = unix.PidfdOpen(int(c.thread), ofThread)
		c.pidfds[c.thread] = pidfd
	}
	fd, err := c.hold(unix.PidfdGetfd(pidfd, theirs, 0))
	if errors.Is(err, unix.ESRCH) || len(c.pidfds) > most {
		for _, old := range c.pidfds {
			unix.Close(old)
		}
		clear(c.pidfds)
	}
	return fd, err
}

func (c *call) withoutLinks(dir int, path string) (int, error) {
	return c.hold(unix.Openat2(dir, path, &unix.OpenHow{Flags: pathOnly, Resolve: unix.RESOLVE_NO_SYMLINKS}))
}

func names(path string) []string {
	if all := strings.FieldsFunc(path, func(r rune) bool { return r == '/' }); len(all) > 0 {
		return all
	}
	return []string{"."}
}

// walk goes from p.dir name by name. It follows links itself, since their names are
// judged too, and since /proc/self must lead to the caller and not to init.
func (c *call) walk(p *place, rest []string, follow bool, how lookup) error {
	for links, direct := 0, true; ; {
		if last := len(rest) - 1; direct && last > 0 {
			if dir, err := c.withoutLinks(p.dir, strings.Join(rest[:last], "/")); err == nil {
				p.dir, rest = dir, rest[last:]
			}
		}
		direct = false
		p.name, rest = rest[0], rest[1:]
		if err := c.enter(p, len(rest) == 0, how); err != nil {
			return err
		}
		if p.is(unix.S_IFLNK) && (follow || len(rest) > 0) {
			if links++; links > maxLinks || p.single != nil {
				return unix.ELOOP
			}
			target, err := c.follow(p, rest)
			if err != nil {
				return err
			} else if target != "" {
				rest, direct = append(names(target), rest...), true
				continue
			}
		}
		if len(rest) == 0 {
			return nil
		}
		p.dir = p.file
	}
}

// enter looks up p.name in p.dir. Only the last name may be missing, and only it gets its path.
func (c *call) enter(p *place, last bool, how lookup) (err error) {
	if last {
		if p.path, err = c.pathOf(p.dir); err != nil {
			return err
		}
		p.path = path.Join(p.path, p.name)
		c.redirect(p, how)
	}
	p.file, err = c.hold(unix.Openat(p.dir, p.name, pathOnly|unix.O_NOFOLLOW, 0))
	if err == nil {
		return unix.Fstat(p.file, &p.stat)
	} else if p.file = -1; last && errors.Is(err, unix.ENOENT) {
		return nil
	}
	return err
}

// follow returns the path that a link holds, and sets p.dir to where that starts.
// For a link of /proc to an open file, it puts that file in p instead, and returns "".
func (c *call) follow(p *place, rest []string) (target string, err error) {
	at, err := c.pathOf(p.file)
	if err != nil {
		return "", err
	}
	switch {
	case at == "/proc/self":
		return c.status("Tgid"), nil
	case at == "/proc/thread-self":
		return c.status("Tgid") + "/task/" + strconv.Itoa(int(c.thread)), nil
	case isProc(p) && path.Dir(at) != "/proc":
		return "", c.followOpenFile(p, at)
	}
	p.aliases = append(p.aliases, path.Join(at, path.Join(rest...)))
	n, err := unix.Readlinkat(p.file, "", c.buffer[:])
	if err != nil {
		return "", err
	}
	if target = string(c.buffer[:n]); strings.HasPrefix(target, "/") {
		p.dir, err = c.start(unix.AT_FDCWD, target)
	}
	return target, err
}

// describe fills in what a place's file is, and where.
func (c *call) describe(p *place) (err error) {
	if err = unix.Fstat(p.file, &p.stat); err == nil {
		p.path, err = c.pathOf(p.file)
	}
	if p.stat.Nlink == 0 && strings.HasPrefix(p.path, "/memfd:") {
		p.path = ""
	}
	if err == nil && c.View != nil && p.path != "" {
		err = c.bringInside(p)
	}
	return err
}

// pathOf asks the kernel where a held file is now. A file that has been removed keeps its last path.
func (c *call) pathOf(fd int) (string, error) {
	n, err := unix.Readlinkat(c.ownFDs, strconv.Itoa(fd), c.buffer[:])
	if err != nil || c.buffer[0] != '/' {
		return "", err
	}
	// "/" is also its answer for a folder that the user has moved out of a grant.
	if stat := (unix.Stat_t{}); n == 1 && (unix.Fstat(fd, &stat) != nil || idOf(&stat) != c.rootID) {
		return "", unix.ENOENT
	}
	at := string(c.buffer[:n])
	if last, marked := strings.CutSuffix(at, " (deleted)"); marked && isRemoved(fd, at) {
		return last, nil
	}
	return at, nil
}

// isRemoved tells the kernel's mark on a removed file from a name that ends in the same words.
func isRemoved(fd int, at string) bool {
	var held, named unix.Stat_t
	if unix.Fstat(fd, &held) != nil || held.Nlink == 0 {
		return true
	}
	// A file, unlike a folder, can live on under another name.
	return held.Mode&unix.S_IFMT != unix.S_IFDIR && (unix.Lstat(at, &named) != nil || idOf(&held) != idOf(&named))
}

// throughProc spells a held file as a path, for calls that take no descriptor.
func throughProc(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
