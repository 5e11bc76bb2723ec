package wasi

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero/experimental/sys"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

// view is the file system that a module sees: the throwaway store, with mounts
// over it. It follows links itself, so one can lead only to what is in the view.
type view struct {
	sys.UnimplementedFS
	mu         sync.Mutex
	throwaway  *memory
	mounts     map[string]*mount   // by their place inside
	mountNames map[string][]string // for a folder, the names in it that are mounts or lead to one
	folders    map[string]folder
	reserved   []string // in lower case, since the file system may ignore it
	dir        string
	// rootIsDir serves modules built on wasi-libc, whose working directory is
	// always the root: a name that the root lacks is looked up in dir.
	rootIsDir bool
	filesLeft int
	emit      func(evidence.Event)
}

type mount struct {
	store    store
	name     string // in the store
	writable bool
	hidden   bool // it cannot be opened
	isCode   bool // reading it is no event
}

// place is a resolved path.
type place struct {
	*mount
	asked, path string      // inside, before and after following links
	name        string      // in the store
	info        fs.FileInfo // nil where nothing is there
}

// guestPath spells a path of this machine as a module sees it: C:\dir is /C:/dir.
func guestPath(file string) string { return path.Join("/", filepath.ToSlash(file)) }

func newView(spec sandbox.Spec, emit func(evidence.Event), exceed func(limit string)) (*view, error) {
	v := &view{
		throwaway:  newMemory(spec.Limits.Disk, func() { exceed("disk limit of " + bytesize.Format(spec.Limits.Disk)) }),
		mountNames: map[string][]string{}, folders: map[string]folder{},
		dir: spec.Dir, filesLeft: spec.Limits.OpenFiles, emit: emit,
	}
	v.mounts = map[string]*mount{"/": {store: v.throwaway, name: ".", writable: true}}
	for _, f := range spec.Files {
		v.throwaway.plant(f)
	}
	for _, dir := range []string{"/tmp", spec.Home, spec.Dir} {
		v.throwaway.plant(evidence.File{Path: dir, Mode: fs.ModeDir | 0o755})
	}
	for _, file := range spec.Reserved {
		v.reserved = append(v.reserved, strings.ToLower(guestPath(file)))
	}
	for _, decoy := range spec.Decoys {
		if n, err := v.throwaway.find(decoy[1:]); err == nil {
			n.decoy = decoy
		}
	}
	depth := func(m sandbox.Mount) int { return strings.Count(guestPath(cmp.Or(m.Target, m.Source)), "/") }
	for _, m := range slices.SortedStableFunc(slices.Values(spec.Mounts), func(a, b sandbox.Mount) int {
		return depth(a) - depth(b)
	}) {
		if err := v.mount(m); err != nil {
			v.close()
			return nil, fmt.Errorf("cannot show %s to the module: %w", m.Source, err)
		}
	}
	return v, nil
}

func (v *view) mount(m sandbox.Mount) error {
	at := guestPath(cmp.Or(m.Target, m.Source))
	made := &mount{
		name: ".", writable: m.Mode == sandbox.Writable || m.Mode == sandbox.Scratch,
		isCode: m.Mode == sandbox.ReadOnly && !m.Live,
	}
	if m.Mode == sandbox.Masked {
		hidden := v.at(at).info
		if hidden == nil {
			return nil
		}
		empty := newMemory(0, func() {})
		if made.store = empty; !hidden.IsDir() {
			empty.root, made.hidden = empty.newNode(0o444), m.Live
		}
	} else {
		dir := fileio.Real(cmp.Or(m.Source, m.Target))
		if !fileio.IsDir(dir) {
			dir, made.name = filepath.Dir(dir), filepath.Base(dir)
		}
		if _, known := v.folders[dir]; !known {
			root, err := os.OpenRoot(dir)
			if err != nil {
				return err
			}
			v.folders[dir] = folder{root}
		}
		made.store = v.folders[dir]
	}
	for v.mounts[at] = made; at != "/"; at = path.Dir(at) {
		if dir, name := path.Dir(at), path.Base(at); !slices.Contains(v.mountNames[dir], name) {
			v.mountNames[dir] = append(v.mountNames[dir], name)
		}
	}
	return nil
}

func (v *view) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, f := range v.folders {
		f.Close()
	}
}

// at looks up a clean path with no link on the way.
func (v *view) at(file string) place {
	top := file
	for v.mounts[top] == nil {
		top = path.Dir(top)
	}
	p := place{mount: v.mounts[top], path: file}
	p.name = path.Join(p.mount.name, file[len(top):])
	if info, err := p.store.Lstat(p.name); err == nil {
		p.info = info
	}
	if v.mountNames[file] != nil && (p.info == nil || !p.info.IsDir()) {
		p.mount, p.name = &mount{store: newMemory(0, func() {})}, "."
		p.info, _ = p.store.Lstat(".")
	}
	return p
}

// child looks up a name in a folder. A file system that ignores case or has
// short names must offer no way round a mount, so aliases lead to it too.
func (v *view) child(dir, name string) place {
	p := v.at(path.Join(dir, name))
	if _, onDisk := p.store.(folder); !onDisk || p.info == nil || slices.Contains(v.mountNames[dir], name) {
		return p
	}
	for _, other := range v.mountNames[dir] {
		if info, err := p.store.Lstat(path.Join(path.Dir(p.name), other)); err == nil && os.SameFile(info, p.info) {
			return v.at(path.Join(dir, other))
		}
	}
	return p
}

// resolve follows the links in a name, the last only if asked to. It is no
// error that the last part is missing. With an error, the place has only its paths.
func (v *view) resolve(name string, follow bool) (place, sys.Errno) {
	asked := v.absolute(name[:min(len(name), maxPath)])
	p, rest, links := v.at("/"), strings.Split(asked, "/"), 0
	fail := func(errno sys.Errno) (place, sys.Errno) {
		return place{mount: p.mount, asked: asked, path: path.Join(p.path, path.Join(rest...))}, errno
	}
	for ; len(rest) > 0; rest = rest[1:] {
		switch part := rest[0]; {
		case part == "" || part == ".":
			continue
		case len(name) > maxPath:
			return fail(sys.ENAMETOOLONG)
		case p.info == nil:
			return fail(sys.ENOENT)
		case !p.info.IsDir():
			return fail(sys.ENOTDIR)
		case part == "..":
			p = v.at(path.Dir(p.path))
		case filepath.Separator != '/' && isSpecialOnWindows(part) && !slices.Contains(v.mountNames[p.path], part):
			return fail(sys.EINVAL)
		default:
			p = v.child(p.path, part)
		}
		if p.info != nil && p.info.Mode()&fs.ModeSymlink != 0 && (follow || len(rest) > 1) {
			target, err := p.store.Readlink(p.name)
			if links++; err != nil || links > maxLinks {
				return fail(sys.ELOOP)
			}
			if p = v.at(path.Dir(p.path)); path.IsAbs(target) || filepath.IsAbs(target) {
				p = v.at("/")
			}
			rest = slices.Concat([]string{""}, strings.Split(filepath.ToSlash(target), "/"), rest[1:])
		}
	}
	p.asked = asked
	return p, 0
}

// isSpecialOnWindows reports a name that could stand for another file there. Windows drops a last dot or space.
func isSpecialOnWindows(name string) bool {
	return strings.ContainsAny(name, `\:`) || strings.TrimRight(name, ". ") != name
}

func (v *view) absolute(name string) string {
	file := path.Join("/", name)
	top, _, nested := strings.Cut(file[1:], "/")
	if v.rootIsDir && v.at("/"+top).info == nil && (!nested || v.at(path.Join(v.dir, top)).info != nil) {
		return path.Join(v.dir, file)
	}
	return file
}

// granted reports whether a place lies in a folder that the module was given.
func (v *view) granted(p place) bool {
	if p.store != store(v.throwaway) {
		_, onDisk := p.store.(folder)
		return onDisk || v.mounts[p.path] != nil || p.info != nil
	}
	top, _, _ := strings.Cut(p.path[1:], "/")
	return top == "" || v.throwaway.root.children[top] != nil
}
