package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
)

// watchFiles makes a decoy of each name, and returns their folder and the names that are read.
func watchFiles(t *testing.T, names ...string) (w *Watcher, dir string, read *[]string) {
	dir, read = t.TempDir(), new([]string)
	config := Config{Decoys: map[string]string{}, Emit: func(e evidence.Event) { *read = append(*read, e.Path) }}
	for _, name := range names {
		config.Decoys[name] = "/" + name
		if err := os.WriteFile(filepath.Join(dir, name), []byte("canary"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if config.Root, err = os.Open(dir); err == nil {
		w, err = New(config)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { config.Root.Close() })
	return w, dir, read
}

// touch opens without reading, which is all that inotify sees of mmap.
func touch(t *testing.T, dir, name string) {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
}

func TestAFloodCannotOverflowTheQueue(t *testing.T) {
	w, dir, read := watchFiles(t, "a", "b", "key")
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	room, _ := strconv.Atoi(strings.TrimSpace(string(setting)))
	w.mu.Lock() // as if the watcher got no time to take from the queue
	for range max(room, 1<<14)/2 + 1 {
		touch(t, dir, "a")
		touch(t, dir, "b")
	}
	touch(t, dir, "key")
	w.mu.Unlock()
	if w.Close(); !slices.Equal(*read, []string{"a", "b", "key"}) {
		t.Errorf("%d reads were reported; the key's: %v", len(*read), slices.Contains(*read, "key"))
	}
}

func TestAWriteCannotExcuseAnotherThreadsRead(t *testing.T) {
	w, dir, read := watchFiles(t, "key")
	w.mu.Lock()
	for _, reads := range []bool{true, false} {
		w.decoys.opening(w.decoys.all[0].inode, func() *process { return nil }, reads)
	}
	touch(t, dir, "key") // the open for writing fails
	w.mu.Unlock()
	if w.Close(); !slices.Equal(*read, []string{"key"}) {
		t.Errorf("reads: %q", *read)
	}
}

// That happens where the watcher sets it again before the opener has got to remove it.
func TestAWatchThatTheKernelDropsIsSetAgain(t *testing.T) {
	w, dir, read := watchFiles(t, "key")
	w.mu.Lock()
	if _, err := unix.InotifyRmWatch(w.decoys.fd, uint32(w.decoys.all[0].watch)); err != nil {
		t.Error(err)
	}
	w.decoys.drain()
	touch(t, dir, "key")
	w.mu.Unlock()
	if w.Close(); !slices.Equal(*read, []string{"key"}) {
		t.Errorf("reads: %q", *read)
	}
}
