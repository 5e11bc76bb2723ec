package fetch

import (
	"os"
	"testing"
	"time"

	"belljar/internal/base/fileio"
)

func newTestScratch(t *testing.T, age time.Duration) *Scratch {
	t.Helper()
	s, err := NewScratch()
	if err == nil {
		err = os.Chtimes(s.Dir, time.Time{}, time.Now().Add(-age))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Remove)
	return s
}

func TestOnlyAKilledBelljarsScratchIsClearedAway(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	busy, killed := newTestScratch(t, 2*abandonedAfter), newTestScratch(t, time.Minute)
	killed.lock.Close()
	newTestScratch(t, 0)
	if !fileio.Exists(busy.Dir) || fileio.Exists(killed.Dir) {
		t.Errorf("the busy one is there: %t; the killed one: %t", fileio.Exists(busy.Dir), fileio.Exists(killed.Dir))
	}
}

func TestOnlyAnOldBuiltCopyThatNoServerRunsFromIsRemoved(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	tree := &Tree{Dir: cacheDir("packages", "project", "files")}
	built := func(name string, age time.Duration, running bool) string {
		dir := tree.BuiltDir(name + "000000000000000000000000")
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if running {
			tree.UseBuilt(dir)
		}
		if err := os.Chtimes(dir, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	running, recent := built("a", 2*staleAfter, true), built("b", staleAfter/2, false)
	stale, current := built("c", 2*staleAfter, false), built("d", 2*staleAfter, false)
	tree.UseBuilt(current)
	for dir, want := range map[string]bool{running: true, recent: true, stale: false, current: true} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: want it kept: %v; got %v", dir, want, err)
		}
	}
}
