package harden

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"belljar/internal/approval/jsonfile"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
)

const historyFile = "history.json"

var historyFormat = jsonfile.Format{
	Name: "backup record", Version: 1, Limit: 16 << 20,
	Remedy: "The copies of the config lie beside it: restore one by hand, and delete the folder.",
}

// history lists what harden did to one config. It lies in a folder of its own,
// with a copy of the config from before each step.
type history struct {
	Version int    `json:"version"`
	File    string `json:"file"` // with links resolved
	Name    string `json:"name"` // as its agent knows it; the ending tells its format
	Steps   []step `json:"steps"`
}

type step struct {
	Copy    string         `json:"copy"`
	Before  string         `json:"before"` // the digest of the copy
	After   string         `json:"after"`  // the digest of what was written
	Entries []wrappedEntry `json:"entries"`
	Secrets []movedSecret  `json:"secrets,omitempty"` // a step that moves secrets wraps no entry
}

type wrappedEntry struct {
	Name    string `json:"name"`
	Project string `json:"project,omitempty"`
	Policy  string `json:"policy"`
}

func backupsDir() string { return filepath.Join(appdir.Config(), "backups") }

func backupDir(file string) string {
	sum := sha256.Sum256([]byte(file))
	return filepath.Join(backupsDir(), fmt.Sprintf("%s-%x", fileName(filepath.Base(file)), sum[:6]))
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func readHistory(dir string) (*history, error) {
	h := &history{}
	return h, historyFormat.Read(filepath.Join(dir, historyFile), h)
}

// backUp records a step before it is taken. If it then is not, undoing it finds nothing to do.
func backUp(file, name string, before, after []byte, entries []wrappedEntry, secrets ...movedSecret) error {
	dir := backupDir(file)
	h, err := readHistory(dir)
	if errors.Is(err, fs.ErrNotExist) {
		h, err = &history{Version: historyFormat.Version, File: file, Name: absolute(name)}, os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return err
	}
	s := step{
		Copy: fmt.Sprintf("%d-%s", len(h.Steps)+1, filepath.Base(name)), Before: digest(before), After: digest(after),
		Entries: entries,
	}
	s.Secrets = secrets
	if err := fileio.Write(filepath.Join(dir, s.Copy), before, 0o600); err != nil {
		return err
	}
	h.Steps = append(h.Steps, s)
	return historyFormat.Write(filepath.Join(dir, historyFile), h, 0o600)
}

// amendLastStep counts a repair as part of the last step, so that undo still restores the very bytes.
func amendLastStep(file string, before, after []byte) error {
	h, err := readHistory(backupDir(file))
	if err != nil || len(h.Steps) == 0 || h.Steps[len(h.Steps)-1].After != digest(before) {
		return nil
	}
	h.Steps[len(h.Steps)-1].After = digest(after)
	return historyFormat.Write(filepath.Join(backupDir(file), historyFile), h, 0o600)
}

// backupDirs returns the folder of each config that harden has changed.
func backupDirs() (dirs []string) {
	entries, _ := os.ReadDir(backupsDir())
	for _, e := range entries {
		if dir := filepath.Join(backupsDir(), e.Name()); fileio.Exists(dir, historyFile) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
