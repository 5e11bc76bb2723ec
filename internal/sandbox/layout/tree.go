package layout

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/sources"
)

type kind int

const (
	folder    kind = iota // made in its parent's throwaway storage
	storage               // a tmpfs of its own
	bindMount             // a mount of source
	inherited             // what a mount further up already shows
	link                  // a symbolic link to source
	blank                 // an empty file over another
	made                  // one of Spec.Files, or a copy
	proc                  // /proc
	device                // a device of this machine
)

// access is how the contents of a mount behave.
type access int

const (
	static   access = iota // code: read-only, and need not follow changes outside
	live                   // read-only, and must follow them
	writable               // the command's changes reach this machine
)

const maxLinks = 40

// node is one name in the sandbox's file system, as it will be.
type node struct {
	kind     kind
	path     string
	source   string
	sources  sources.FS // in which that lies
	access   access
	file     bool // not a folder
	named    bool // a mount that the Spec asked for
	sealed   bool // storage that is read-only once it is laid out
	quiet    bool // reading it raises no event: it is code, or a file of the system
	made     initproc.File
	parent   *node
	children map[string]*node
}

func (n *node) put(name string, child *node) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	child.path, child.parent, child.sources = path.Join(n.path, name), n, n.sources
	n.children[name] = child
	return child
}

func (n *node) mounted() bool { return n.kind == bindMount || n.kind == inherited }

// child returns what is at a name so far, or nil.
func (n *node) child(name string) *node {
	if child := n.children[name]; child != nil || !n.mounted() {
		return child
	}
	source := filepath.Join(n.source, name)
	info, err := n.sources.Lstat(source)
	if err != nil {
		return nil
	}
	return n.put(name, &node{kind: inherited, source: source, access: n.access, file: !info.IsDir()})
}

// linkTarget returns where n leads, or "" if it is no link.
func (n *node) linkTarget() string {
	switch {
	case n.kind == link:
		return n.source
	case n.kind == made:
		return n.made.Link
	case n.kind == inherited && n.file:
		to, _ := n.sources.Readlink(n.source)
		return to
	}
	return ""
}

// find follows a path, and the links on it. With create it makes the folders
// that are missing; otherwise it returns nil for them.
func (n *node) find(target string, create bool) (*node, error) {
	root, rest := n, strings.Split(target, "/")
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		if name == ".." && n.parent != nil {
			n = n.parent
		}
		if name == "" || name == "." || name == ".." {
			continue
		}
		next := n.child(name)
		if next == nil {
			if !create {
				return nil, nil
			}
			var err error
			if next, err = n.makeFolder(name); err != nil {
				return nil, err
			}
		}
		to := next.linkTarget()
		if to == "" {
			n = next
			continue
		}
		if links++; links > maxLinks {
			return nil, fmt.Errorf("%s leads through too many links", target)
		}
		if create && next.access == writable {
			// An earlier run could have created this link.
			return nil, fmt.Errorf("%s is a link in a folder that the server can write to; remove it", next.path)
		}
		if path.IsAbs(to) {
			n = root
		}
		rest = append(strings.Split(to, "/"), rest...)
	}
	return n, nil
}

func (n *node) makeFolder(name string) (*node, error) {
	if err := n.makeRoom(); err != nil {
		return nil, err
	}
	if n.mounted() {
		return n.put(name, &node{kind: folder, access: writable}), nil
	}
	return n.put(name, &node{kind: folder, access: n.access}), nil
}

// makeRoom lets new names be made in n. A read-only folder is replaced by
// storage in which each of its entries is mounted separately.
func (n *node) makeRoom() error {
	if n.file {
		return fmt.Errorf("%s is a file, not a folder", n.path)
	}
	if !n.mounted() || n.access == writable {
		return nil
	}
	entries, err := n.sources.ReadDir(n.source)
	if err != nil {
		return err
	}
	if len(entries) > sandbox.MaxEntries {
		return fmt.Errorf("%s holds more than %d entries, too many to add one to inside the sandbox", n.path,
			sandbox.MaxEntries)
	}
	for _, entry := range entries {
		child := n.child(entry.Name())
		if child == nil || child.kind != inherited {
			continue
		}
		if to := child.linkTarget(); to != "" {
			child.kind, child.source = link, to
		} else if entry.Type()&^fs.ModeDir == 0 {
			child.kind = bindMount
		} else {
			delete(n.children, entry.Name())
		}
	}
	n.kind, n.sealed, n.quiet, n.access = storage, true, n.access == static, static
	return nil
}

// enclosingMount returns the mount or storage in which a folder is made.
func (n *node) enclosingMount() *node {
	for n.kind == folder {
		n = n.parent
	}
	return n
}

// unseal keeps the storage that holds n writable, for init to create files in.
func (n *node) unseal() {
	if enclosingMount := n.enclosingMount(); enclosingMount.kind == storage {
		enclosingMount.sealed, enclosingMount.quiet = false, false
	}
}
