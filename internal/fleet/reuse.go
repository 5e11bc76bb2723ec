package fleet

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
)

// reusable says for which scans the run in a row's evidence can stand.
type reusable struct {
	Key     string   `json:"key"`
	Stamp   string   `json:"stamp"`
	Caveats []string `json:"caveats"` // those that came of running it
}

// reuse fills in what the last round saw, if this scan would run the same code in the same way,
// among the same decoys. The rest of the evidence is fresh, and all is judged anew. So a
// belljar that differs only in its rules runs nothing again.
func (t *task) reuse(ev *evidence.Evidence) bool {
	// With the network open, what a server does depends on more than its code.
	if ev.Artifact == nil || ev.Artifact.Digest == "" || t.Scan.AllowNet {
		return false
	}
	t.runKey = digest(evidence.Version, catalog.Stores(), catalog.Home(),
		keyOf(t.Target), t.Target.Dir, t.Scan, ev.Artifact.Digest, ev.Artifact.Dependencies)
	t.caveats = len(ev.Caveats)

	var run reusable
	if json.Unmarshal(t.run, &run) != nil || run.Key != t.runKey {
		return false
	}
	saved, err := evidence.Load(bytes.NewReader(t.evidence))
	if err != nil || run.Stamp != stamp(ev.Artifact, saved.Launch) {
		return false
	}
	ev.Launch, ev.Surface, ev.Relisted, ev.Run, ev.Probe = saved.Launch, saved.Surface, saved.Relisted,
		saved.Run, saved.Probe
	ev.Views, ev.Day = saved.Views, saved.Day
	ev.Artifact.Scripts, ev.Caveats = saved.Artifact.Scripts, append(ev.Caveats, run.Caveats...)
	t.reused = true
	return true
}

// reusable returns what lets the next round reuse a run. Only one that finished, and was watched, is worth that.
func (t *task) reusable(ev *evidence.Evidence) []byte {
	if t.reused {
		return t.run
	}
	if t.runKey == "" || ev.Status != evidence.Scanned || ev.Run == nil || !ev.Run.Watched {
		return nil
	}
	run, _ := json.Marshal(reusable{t.runKey, stamp(ev.Artifact, ev.Launch), ev.Caveats[t.caveats:]}) // it holds only strings
	return run
}

// stamp covers what the digest of local code leaves out: its data files, its
// installed dependencies and its runtime, by name, size and time.
func stamp(artifact *evidence.Artifact, launch *evidence.Launch) string {
	if artifact.Published || launch == nil {
		return ""
	}
	sum := sha256.New()
	for _, root := range launch.Code {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // nor could the server read it
			case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".belljar"):
				return filepath.SkipDir
			case !entry.IsDir():
				if info, err := entry.Info(); err == nil {
					fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
				}
			}
			return nil
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
