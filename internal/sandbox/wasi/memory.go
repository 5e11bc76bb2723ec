package wasi

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasm "github.com/tetratelabs/wazero/sys"

	"belljar/internal/evidence"
)

// nameCost is what each name counts against the disk limit, besides its length.
const nameCost = 512

// memory is the throwaway store. Nothing of it ever touches a disk.
type memory struct {
	root   *node
	inodes uint64
	free   int64
	full   func()
}

// node is a file, folder or link.
type node struct {
	store    *memory
	inode    uint64
	mode     fs.FileMode
	modified time.Time
	data     []byte // a link's is its target
	children map[string]*node
	users    int    // names and open files
	decoy    string // the path at which it was planted as one
}

func newMemory(limit int64, full func()) *memory {
	m := &memory{free: limit, full: full}
	m.root = m.newNode(fs.ModeDir | 0o755)
	return m
}

func (m *memory) newNode(mode fs.FileMode) *node {
	m.inodes++
	n := &node{store: m, inode: m.inodes, mode: mode, modified: time.Now()}
	if mode.IsDir() {
		n.children = map[string]*node{}
	}
	return n
}

func (m *memory) spend(size int64) error {
	if size > m.free {
		m.full()
		return sys.EIO
	}
	m.free -= size
	return nil
}

// plant creates a file with its parents, unless its place is taken.
func (m *memory) plant(f evidence.File) {
	name := strings.TrimPrefix(f.Path, "/")
	for i, c := range name {
		if c == '/' {
			_ = m.Mkdir(name[:i], 0o755)
		}
	}
	if f.Link != "" {
		_ = m.Symlink(f.Link, name)
	} else if n := m.newNode(f.Mode); m.add(name, n) == nil && !f.Mode.IsDir() {
		_, _ = n.WriteAt(f.Data, 0)
	}
}

func (m *memory) find(name string) (*node, error) {
	n := m.root
	for part := range strings.SplitSeq(name, "/") {
		if part == "." {
			continue
		}
		if n = n.children[part]; n == nil {
			return nil, sys.ENOENT
		}
	}
	return n, nil
}

func (m *memory) add(name string, n *node) error {
	parent, err := m.find(path.Dir(name))
	base := path.Base(name)
	switch {
	case err != nil:
		return err
	case parent.children == nil:
		return sys.ENOTDIR
	case parent.children[base] != nil || base == ".":
		return sys.EEXIST
	}
	if err = m.spend(nameCost + int64(len(base))); err == nil {
		parent.children[strings.Clone(base)] = n
		n.users++
	}
	return err
}

func (m *memory) drop(name string, n *node) {
	parent, _ := m.find(path.Dir(name))
	delete(parent.children, path.Base(name))
	m.free += nameCost + int64(len(path.Base(name)))
	_ = n.Close()
}

func (m *memory) Lstat(name string) (fs.FileInfo, error) {
	n, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (m *memory) Readlink(name string) (string, error) {
	if n, err := m.find(name); err == nil && n.mode&fs.ModeSymlink != 0 {
		return string(n.data), nil
	}
	return "", sys.EINVAL
}

func (m *memory) Mkdir(name string, perm fs.FileMode) error {
	return m.add(name, m.newNode(fs.ModeDir|perm))
}

func (m *memory) Symlink(target, name string) error {
	n := m.newNode(fs.ModeSymlink | 0o777)
	err := m.add(name, n)
	if err == nil {
		_, err = n.WriteAt([]byte(target), 0)
	}
	return err
}

func (m *memory) Remove(name string) error {
	n, err := m.find(name)
	if err == nil && len(n.children) > 0 {
		return sys.ENOTEMPTY
	}
	if err == nil {
		m.drop(name, n)
	}
	return err
}

func (m *memory) Link(from, to string) error {
	n, err := m.find(from)
	if err != nil || n.IsDir() {
		return sys.EPERM
	}
	return m.add(to, n)
}

func (m *memory) Rename(from, to string) error {
	n, err := m.find(from)
	switch old, _ := m.find(to); {
	case err != nil || old == n:
		return err
	case strings.HasPrefix(to, from+"/") || old != nil && old.IsDir() != n.IsDir():
		return sys.EINVAL
	case old != nil:
		if err := m.Remove(to); err != nil {
			return err
		}
	}
	if err = m.add(to, n); err == nil {
		m.drop(from, n)
	}
	return err
}

func (m *memory) Chtimes(name string, _, modified time.Time) error {
	n, err := m.find(name)
	if err == nil && !modified.IsZero() {
		n.modified = modified
	}
	return err
}

func (m *memory) open(name string, flag int) (content, error) {
	n, err := m.find(name)
	if err != nil && flag&os.O_CREATE != 0 {
		n = m.newNode(0o644)
		err = m.add(name, n)
	}
	if err != nil {
		return nil, err
	}
	if n.users++; flag&os.O_TRUNC != 0 {
		_ = n.Truncate(0)
	}
	return n, nil
}

func (m *memory) list(name string) ([]string, error) {
	n, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(n.children)), nil
}

func (n *node) ReadAt(buffer []byte, offset int64) (int, error) {
	if offset >= n.Size() {
		return 0, io.EOF
	}
	return copy(buffer, n.data[offset:]), nil
}

func (n *node) WriteAt(data []byte, offset int64) (int, error) {
	end := offset + int64(len(data))
	if end < offset {
		return 0, sys.EINVAL
	}
	if err := n.Truncate(max(end, n.Size())); err != nil {
		return 0, err
	}
	return copy(n.data[offset:], data), nil
}

func (n *node) Truncate(size int64) error {
	more := size - n.Size()
	if err := n.store.spend(more); err != nil {
		return err
	}
	if n.modified = time.Now(); more < 0 {
		n.data = append([]byte(nil), n.data[:size]...) // or what was given back would stay allocated
	} else {
		n.data = append(n.data, make([]byte, more)...)
	}
	return nil
}

func (n *node) Close() error {
	if n.users--; n.users == 0 {
		return n.Truncate(0)
	}
	return nil
}

func (n *node) Sync() error                { return nil }
func (n *node) Stat() (fs.FileInfo, error) { return n, nil }
func (n *node) Name() string               { return "" }
func (n *node) Size() int64                { return int64(len(n.data)) }
func (n *node) Mode() fs.FileMode          { return n.mode }
func (n *node) ModTime() time.Time         { return n.modified }
func (n *node) IsDir() bool                { return n.mode.IsDir() }

func (n *node) Sys() any {
	at := n.modified.UnixNano()
	return &wasm.Stat_t{Ino: n.inode, Mode: n.mode, Nlink: 1, Size: n.Size(), Atim: at, Mtim: at, Ctim: at}
}
