package fetch

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A project gets a new built copy whenever one of its files has changed. One that no server runs from is
// removed once it has not been started for staleAfter.
const (
	builtPrefix = "built-"
	staleAfter  = 24 * time.Hour
)

// inUse keeps the locks on the copies that this process has started, until it ends.
var inUse sync.Map

// InstalledDir is where `run` keeps the folders that a package's install scripts have written.
func (t *Tree) InstalledDir() string { return filepath.Join(filepath.Dir(t.Dir), "installed") }

// BuiltDir is where `run` keeps the built copy of a project, for each Project.Digest.
func (t *Tree) BuiltDir(digest string) string {
	return filepath.Join(filepath.Dir(t.Dir), builtPrefix+digest[:24])
}

// UseBuilt marks a copy as in use, and removes the tree's stale ones.
func (t *Tree) UseBuilt(dir string) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, held := inUse.LoadOrStore(dir, lock); !held {
		_, _ = lock.TryRLock() // without it, only its age protects the copy
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	entries, _ := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), builtPrefix) || time.Since(info.ModTime()) < staleAfter {
			continue
		}
		other := scratchAt(filepath.Join(filepath.Dir(dir), entry.Name()))
		if free, _ := other.lock.TryLock(); free {
			discard(other.Dir)
		}
		_ = other.lock.Close()
	}
}
