// Package vcs tells whether a file is under version control, and so may be shared with others.
package vcs

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"belljar/internal/base/fileio"
)

const maxIndex = 256 << 20

// Tracked reports whether a file belongs to a repository around it, and where
// that cannot be told, that it does. It does not run git, which would obey the
// repository's own config.
func Tracked(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rel, _ := filepath.Rel(dir, path)
		if fileio.Exists(dir, ".git") && inIndex(GitDir(dir), filepath.ToSlash(rel)) || fileio.IsDir(dir, ".hg") ||
			fileio.IsDir(dir, ".svn") {
			return true
		}
	}
	return false
}

// GitDir follows the .git file of a linked work tree or a submodule.
func GitDir(root string) string {
	dir := filepath.Join(root, ".git")
	text, _ := fileio.Read(dir, 4096)
	to, linked := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	switch {
	case !linked:
		return dir
	case filepath.IsAbs(to):
		return to
	}
	return filepath.Join(root, to)
}

func inIndex(gitDir, name string) bool {
	index, err := fileio.Read(filepath.Join(gitDir, "index"), maxIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	// Only an unsplit index of version 2 or 3 spells out every name, after its length.
	shared, _ := filepath.Glob(filepath.Join(gitDir, "sharedindex.*"))
	if len(index) < 8 || index[7] > 3 || len(shared) > 0 {
		return true
	}
	return bytes.Contains(index, append([]byte{byte(len(name))}, name+"\x00"...)) ||
		index[7] == 3 && bytes.Contains(index, []byte("\x00"+name+"\x00"))
}
