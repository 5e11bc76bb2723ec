package scan

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/version"
	"belljar/internal/evidence"
)

const (
	// keptFor is how long a run stands. A server can change with the date alone.
	keptFor = 7 * 24 * time.Hour
	// The bounds on one stored run and on all, compressed.
	maxStoredRun  = 16 << 20
	maxStoredRuns = 256 << 20
)

// Store keeps the runs of this machine's servers from one scan to the next. It is only ever a
// shortcut, so it reports no errors: a run that cannot be written or read back is made again.
type Store struct {
	dir   string
	build string
	now   time.Time
	room  int64
}

// OpenStore returns the user's store. It lies in the state folder, which no sandbox is shown.
func OpenStore() *Store {
	return &Store{filepath.Join(appdir.State(), "runs"), version.Build(), time.Now(), maxStoredRuns}
}

// file returns where the run with a basis is kept, or "" if it cannot be.
func (s *Store) file(basis evidence.Basis) string {
	if basis.Machine == "" || s.build == "" {
		return ""
	}
	return filepath.Join(s.dir, digest(basis.Code, basis.Machine, s.build)+".json.gz")
}

// Find serves as Options.Reuse. It returns what this build of belljar saw within the last week, or nil.
func (s *Store) Find(basis evidence.Basis) *evidence.Evidence {
	data, err := fileio.Read(s.file(basis), maxStoredRun)
	if err != nil {
		return nil
	}
	ev, err := evidence.Load(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	if day, err := time.Parse(time.DateOnly, ev.Day); err != nil || day.After(s.now) || s.now.Sub(day) >= keptFor {
		return nil
	}
	return ev
}

// Keep stores the new runs that are whole. Any new run displaces an older one, which it may contradict.
func (s *Store) Keep(all []*evidence.Evidence) {
	for _, ev := range all {
		if ev.Basis == nil || ev.Reused || s.file(*ev.Basis) == "" {
			continue
		}
		file := s.file(*ev.Basis)
		if _ = os.Remove(file); !ev.Basis.Whole || ev.Status != evidence.Scanned {
			continue
		}
		run := &evidence.Evidence{Artifact: &evidence.Artifact{}}
		takeRun(run, ev)
		var packed bytes.Buffer
		if run.Save(&packed) == nil && packed.Len() <= maxStoredRun && os.MkdirAll(s.dir, 0o700) == nil {
			_ = fileio.WriteCache(file, packed.Bytes(), 0o600)
		}
	}
	s.trim()
}

// trim removes the runs that have expired, and the oldest of those for which there is no room.
func (s *Store) trim() {
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range files {
		if total += info.Size(); total > s.room || s.now.Sub(info.ModTime()) >= keptFor {
			_ = os.Remove(filepath.Join(s.dir, info.Name()))
		}
	}
}
