package watch

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox/view"
)

const maxLinks = 40 // as in the kernel

type inode struct{ device, number uint64 }

// tree is the sandbox's file system.
type tree struct {
	fd   int
	view *view.View // may be nil
}

// name returns what a path that holds no link is called, from fd.
func (t tree) name(inside string) string {
	if t.view != nil {
		if inside, _ = t.view.Outside(inside); inside == "" {
			return ""
		}
	}
	return "." + inside
}

// procLink turns what a link in /proc holds into a path of the sandbox. One that lies outside has no name there.
func (t tree) procLink(to string) string {
	if t.view == nil || !path.IsAbs(to) {
		return to
	}
	return cmp.Or(t.view.Inside(to), "outside:")
}

// file is what a path leads to inside the sandbox.
type file struct {
	path, real string
	inode      inode
	missing    bool
	dir        bool
	device     bool
}

func (f file) event(kind evidence.EventKind) evidence.Event {
	event := evidence.Event{Kind: kind, Path: f.path, Missing: f.missing, Dir: f.dir}
	if f.real != f.path {
		event.Real = f.real
	}
	return event
}

// resolve follows an absolute path below root, as the kernel would for a process inside;
// self gives that process's folder in /proc. It opens nothing, and so touches no
// decoy. It carries on past a missing part, to say where a file would be created.
func resolve(root tree, full string, followLast bool, self func() string) (file, error) {
	f := file{path: path.Clean(full), real: "/", dir: true}
	rest := strings.Split(strings.TrimRight(full, "/"), "/")
	followLast = followLast || strings.HasSuffix(full, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(f.real, rest[0])
		rest = rest[1:]
		if self != nil && (next == "/proc/self" || next == "/proc/thread-self") {
			next = self()
		}
		if f.missing || next == f.real {
			f.real = next
			continue
		}
		var stat unix.Stat_t
		err := unix.Fstatat(root.fd, root.name(next), &stat, unix.AT_SYMLINK_NOFOLLOW)
		if errors.Is(err, unix.ENAMETOOLONG) {
			return f, err
		}
		if err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK && (len(rest) > 0 || followLast) {
			if links++; links > maxLinks {
				return f, unix.ELOOP
			}
			to, err := readlink(root.fd, root.name(next))
			if errors.Is(err, unix.ENAMETOOLONG) {
				return f, err
			}
			if strings.HasPrefix(next, "/proc/") && path.Base(next) != "root" {
				to = root.procLink(to)
			}
			// In /proc, a link can lead to a pipe or a deleted file, which no path names.
			if nameless := strings.HasPrefix(next, "/proc/") && !hasName(to); err == nil && !nameless {
				if path.IsAbs(to) {
					f.real = "/"
				}
				rest = append(strings.Split(to, "/"), rest...)
				continue
			}
			f.device = !path.IsAbs(to)
			_ = unix.Fstatat(root.fd, root.name(next), &stat, 0)
		}
		f.real, f.missing = next, errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
		f.inode, f.dir = inode{stat.Dev, stat.Ino}, stat.Mode&unix.S_IFMT == unix.S_IFDIR
		f.device = f.device || stat.Mode&unix.S_IFMT == unix.S_IFCHR
	}
	return f, nil
}

func hasName(link string) bool {
	return !strings.HasSuffix(link, " (deleted)") && (path.IsAbs(link) || !strings.Contains(link, ":"))
}

func readlink(dir int, name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

// absolute joins a path to the folder, or for an empty path the file, that the caller means.
func (c call) absolute(at operand, name string) (string, error) {
	if path.IsAbs(name) {
		return name, nil
	}
	link := "cwd"
	if at.dir != cwd && int32(c.args[at.dir]) != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(int32(c.args[at.dir])))
	}
	base, err := readlink(unix.AT_FDCWD, "/proc/"+strconv.Itoa(c.thread)+"/"+link)
	switch base = c.root.procLink(base); {
	case errors.Is(err, unix.ENOENT):
		return "", unix.EBADF
	case err != nil:
		return "", err
	case name == "" && !hasName(base):
		return "/proc/self/" + link, nil
	case name == "":
		return base, nil
	}
	return strings.TrimSuffix(base, " (deleted)") + "/" + name, nil
}

// locate resolves a path that the caller gave. The caller holds c.mu.
func (c call) locate(at operand, name string, follow bool) (file, error) {
	full, err := c.absolute(at, name)
	if err != nil {
		return file{}, err
	}
	return resolve(c.root, full, follow, c.self)
}

func (c call) operand(at operand, follow bool) (file, error) {
	name, err := c.text(c.args[at.path])
	if err != nil {
		return file{}, err
	}
	return c.locate(at, name, follow)
}

func (c call) self() string { return "/proc/" + strconv.Itoa(c.by().pid) }

func (c call) by() *process { return c.processes.of(c.thread) }

// quiet reports whether a path lies in the system's or the command's own read-only files.
func (w *Watcher) quiet(name string) bool {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if quiet, known := w.Quiet[name[:end]]; known {
			return quiet
		}
	}
	return false
}
