// Package layout works out a sandbox's file system from its Spec, as steps that
// any wall can carry out.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/loader"
	"belljar/internal/sandbox/sources"
)

// maxToSeal is the most entries that a folder may have to be mounted entry by entry only for a mask.
const maxToSeal = 64

// Layout is a sandbox's file system.
type Layout struct {
	Steps    []initproc.Step
	Files    []initproc.File
	Writable []string // where the command may make changes
	Storage  []string // the roots of its throwaway storage
	Sockets  []string // outside Unix sockets that are mounted by name
	// Quiet says, by the longest matching folder, whether reading a path raises no
	// event, as it is the system's or the command's own read-only code.
	Quiet map[string]bool
	// Placed maps the path of each of Spec.Files that could be created to its path without links.
	Placed map[string]string
}

// User is who the command runs as, inside.
type User struct{ UID, GID int }

type builder struct {
	Layout
	root *node
	disk int64
}

// New lays out spec. Mount sources are read as the calling thread sees them.
func New(spec sandbox.Spec, user User) (*Layout, error) { return NewFrom(sources.Local, spec, user) }

// NewFrom is New for mounts whose sources lie elsewhere.
func NewFrom(files sources.FS, spec sandbox.Spec, user User) (*Layout, error) {
	b := &builder{root: &node{kind: storage, path: "/", sources: files}, disk: spec.Limits.Disk}
	b.Quiet, b.Placed = map[string]bool{}, map[string]string{}
	if err := b.base(spec); err != nil {
		return nil, err
	}
	mounts := slices.Clone(spec.Mounts)
	slices.SortStableFunc(mounts, func(a, b sandbox.Mount) int { return depth(a) - depth(b) })
	for _, mount := range mounts {
		if err := b.mount(mount); err != nil {
			return nil, fmt.Errorf("cannot show %s in the sandbox: %w", Target(mount), err)
		}
	}
	for _, file := range append(systemFiles(spec, user), spec.Files...) {
		if err := b.file(file); err != nil {
			return nil, fmt.Errorf("cannot create %s in the sandbox: %w", file.Path, err)
		}
	}
	for _, dir := range []string{"/tmp", "/var/tmp", spec.Home, spec.Dir} {
		if err := b.workFolder(dir, spec.Root != "" && dir != spec.Dir); err != nil {
			return nil, fmt.Errorf("cannot create %s in the sandbox: %w", dir, err)
		}
	}
	if etc, _ := b.root.find(path.Dir(loader.Preload), false); etc != nil {
		delete(etc.children, path.Base(loader.Preload)) // the image's preloaded libraries would run in init
	}
	b.emit(b.root)
	slices.Sort(b.Writable)
	b.Writable = slices.Compact(b.Writable)
	return &b.Layout, nil
}

// Target returns where a mount appears inside.
func Target(m sandbox.Mount) string { return path.Clean(cmp.Or(m.Target, m.Source)) }

func depth(m sandbox.Mount) int {
	if m.Mode == sandbox.Masked {
		return 2*strings.Count(Target(m), "/") + 1
	}
	return 2 * strings.Count(Target(m), "/")
}

func (b *builder) mount(m sandbox.Mount) error {
	target := Target(m)
	if !path.IsAbs(target) || target == "/" {
		return errors.New("it must be an absolute path below the root")
	}
	if m.Mode == sandbox.Masked {
		return b.mask(target, m.Live)
	}
	info, err := b.root.sources.Stat(m.Source)
	if err != nil {
		return err
	}
	n := &node{kind: bindMount, source: m.Source, file: !info.IsDir(), named: true}
	if m.Mode != sandbox.ReadOnly {
		n.access = writable
	} else if m.Live {
		n.access = live
	}
	if err := b.place(target, n); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSocket != 0 {
		b.Sockets = append(b.Sockets, n.path)
	}
	return nil
}

// place puts a mount at target, over whatever is there.
func (b *builder) place(target string, n *node) error {
	parent, err := b.root.find(path.Dir(target), true)
	if err != nil {
		return err
	}
	name := path.Base(target)
	old := parent.child(name)
	if old != nil && old.linkTarget() != "" {
		// Such as /lib, or a runtime's link that its own folder already shows.
		if to, _ := b.root.find(target, false); to != nil && to.parent != nil && to.file == n.file && old.access != writable {
			parent, name, old = to.parent, path.Base(to.path), to
		} else if old.access == writable {
			return errors.New("it is a link in a folder that the server can write to; remove it")
		}
	}
	if old == nil || old.file != n.file || old.linkTarget() != "" {
		if err := parent.makeRoom(); err != nil {
			return err
		}
	}
	parent.put(name, n)
	return nil
}

func (b *builder) mask(target string, refuse bool) error {
	old, err := b.root.find(target, false)
	if err != nil || old == nil || !old.mounted() {
		return err
	}
	// The kernel drops a mount on the file itself when the file is replaced from outside, as an
	// editor's save does. A mount in our own tmpfs stays, so the folder is rebuilt as one.
	entries, _ := old.sources.ReadDir(old.parent.source)
	if old.parent.mounted() && old.parent.access == static && len(entries) <= maxToSeal {
		if err := old.parent.makeRoom(); err != nil {
			return err
		}
	}
	empty := &node{kind: storage, sealed: true}
	if old.file && refuse {
		empty = &node{kind: bindMount, source: os.DevNull, file: true, access: live} // such mounts allow no devices
	} else if old.file {
		empty = &node{kind: blank, file: true}
	}
	old.parent.put(path.Base(old.path), empty)
	return nil
}

func (b *builder) file(f evidence.File) error {
	if !path.IsAbs(f.Path) {
		return errors.New("the path is not absolute")
	}
	if f.Mode.IsDir() {
		return b.folder(f)
	}
	parent, err := b.root.find(path.Dir(f.Path), true)
	if err != nil {
		return err
	}
	name := path.Base(f.Path)
	if old := parent.children[name]; old != nil && old.named {
		return nil
	}
	if parent.access == writable {
		return errors.New("it would be written to this machine, through the mount above it")
	}
	if err := parent.makeRoom(); err != nil {
		return err
	}
	parent.unseal()
	n := parent.put(name, &node{kind: made, file: true})
	n.made = initproc.File{Path: n.path, Mode: cmp.Or(f.Mode, 0o644), Data: f.Data, Link: f.Link}
	b.Placed[f.Path] = n.path
	b.allow(parent)
	return nil
}

func (b *builder) folder(f evidence.File) error {
	n, err := b.root.find(f.Path, true)
	if err != nil || n.kind != folder || n.access == writable {
		return err
	}
	n.unseal()
	n.made = initproc.File{Path: n.path, Mode: f.Mode}
	b.allow(n)
	return nil
}

// workFolder creates a folder that the command expects to write to. If the image
// has it, it is made writable, with its contents.
func (b *builder) workFolder(dir string, ofImage bool) error {
	if dir == "" {
		return nil
	}
	n, err := b.root.find(dir, true)
	if err != nil {
		return err
	}
	if ofImage && !n.named {
		if err := n.makeRoom(); err != nil {
			return err
		}
	}
	if n.kind == folder && n.access != writable || n.kind == storage && ofImage {
		n.unseal()
		b.allow(n)
	}
	return nil
}

// allow lets the command write to the tree of throwaway folders that holds n.
func (b *builder) allow(n *node) {
	for n.kind == folder && n.parent != b.root {
		n = n.parent
	}
	if n != b.root && n.path != "/etc" {
		b.Writable = append(b.Writable, n.path)
	}
}
