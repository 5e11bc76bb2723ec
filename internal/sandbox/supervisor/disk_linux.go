package supervisor

import (
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const inodeCost = 1024 // what an empty file costs the kernel

func (m *meter) diskFull() bool {
	m.measureScratch()
	return m.stored()+m.scratchUsed >= m.limits.Disk
}

func (m *meter) stored() (used int64) {
	for _, path := range m.storage {
		var stat unix.Statfs_t
		if unix.Statfs(m.inside(path), &stat) == nil && stat.Type == unix.TMPFS_MAGIC {
			used += int64(stat.Blocks-stat.Bfree)*stat.Bsize + int64(stat.Files-stat.Ffree)*inodeCost
		}
	}
	return used
}

// measureScratch walks the scratch folders, which is slow. It does so when their file system
// has lost enough free space for the limit to have been reached, and otherwise seldom.
func (m *meter) measureScratch() {
	if len(m.scratch) == 0 {
		return
	}
	var free int64
	for _, dir := range slices.Compact([]string{m.scratch[0], m.scratch[len(m.scratch)-1]}) { // the first may be a view's storage
		var stat unix.Statfs_t
		_ = unix.Statfs(dir, &stat)
		free += int64(stat.Bfree) * stat.Bsize
	}
	couldBeFull := m.scratchUsed+m.scratchFree-free >= m.limits.Disk
	if !couldBeFull && time.Since(m.walked) < max(time.Second, 50*m.walkTook) {
		return
	}
	start := time.Now()
	m.scratchUsed = 0
	linked := map[uint64]bool{}
	eachFile(m.scratch, func(stat *syscall.Stat_t) {
		if !linked[stat.Ino] {
			m.scratchUsed += max(stat.Blocks*512, inodeCost)
		}
		if stat.Nlink > 1 {
			linked[stat.Ino] = true
		}
	})
	m.scratchFree, m.walked, m.walkTook = free, time.Now(), time.Since(start)
}

// hasFileOf reports whether the command's storage holds a file of just that size.
func (m *meter) hasFileOf(size int64) (found bool) {
	roots := m.scratch
	if m.limits.Disk == 0 || m.stored() >= size {
		for _, path := range m.storage {
			roots = append(roots, m.inside(path)+"/.")
		}
	}
	eachFile(roots, func(stat *syscall.Stat_t) { found = found || stat.Size == size })
	return found
}

// eachFile visits what lies below roots, without crossing into other file systems.
func eachFile(roots []string, visit func(*syscall.Stat_t)) {
	for _, root := range roots {
		var top syscall.Stat_t
		if syscall.Stat(root, &top) != nil {
			continue
		}
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			var stat syscall.Stat_t
			if syscall.Lstat(path, &stat) != nil {
				return nil
			}
			if stat.Dev != top.Dev && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
				return fs.SkipDir
			}
			visit(&stat)
			return nil
		})
	}
}
