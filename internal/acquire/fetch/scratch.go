package fetch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"belljar/internal/base/fileio"
)

// A scratch folder counts as abandoned by a killed process if it is unlocked and older than
// lockWithin or, where folders cannot be locked, older than abandonedAfter.
const (
	lockWithin     = 10 * time.Second
	abandonedAfter = 6 * time.Hour
)

// Scratch is a temporary folder on the cache's file system.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// NewScratch makes an empty scratch folder, and clears away abandoned ones.
func NewScratch() (*Scratch, error) {
	parent := cacheDir("scratch")
	sweep(parent)
	// Private, since what is written below may belong to the sandbox's uid.
	err := os.MkdirAll(parent, 0o700)
	var dir string
	if err == nil {
		dir, err = os.MkdirTemp(parent, "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the download cache: %w; BELLJAR_CACHE_DIR names another folder", err)
	}
	s := scratchAt(dir)
	_, _ = s.lock.TryLock() // without it, only age protects the folder
	return s, os.Chmod(dir, 0o755)
}

// scratchAt does not take the folder's lock yet. Once taken, it ends with the process, however that ends.
func scratchAt(dir string) *Scratch {
	return &Scratch{Dir: dir, lock: flock.New(dir, flock.SetFlag(os.O_RDONLY))}
}

// sweep removes the abandoned scratch folders in parent.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < lockWithin {
			continue
		}
		s := scratchAt(filepath.Join(parent, entry.Name()))
		if free, err := s.lock.TryLock(); free || err != nil && time.Since(info.ModTime()) > abandonedAfter {
			s.Remove()
		}
	}
}

// Keep moves the folder to its place in the cache, unless another belljar got there first.
func (s *Scratch) Keep(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	if err := os.Rename(s.Dir, dir); err != nil && !fileio.IsDir(dir) {
		return err
	}
	return nil
}

// Remove deletes the folder, unless it was kept.
func (s *Scratch) Remove() {
	removeAll(s.Dir)
	_ = s.lock.Close()
}

// removeAll also removes folders that a sandbox left without write permission.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
