package supervisor

import (
	"slices"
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
	whole := eachFile(m.scratch, func(stat *unix.Stat_t) {
		if !linked[stat.Ino] {
			m.scratchUsed += max(stat.Blocks*512, inodeCost)
		}
		if stat.Nlink > 1 {
			linked[stat.Ino] = true
		}
	})
	if !whole {
		m.scratchUsed = max(m.scratchUsed, m.limits.Disk)
	}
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
	eachFile(roots, func(stat *unix.Stat_t) { found = found || stat.Size == size })
	return found
}
