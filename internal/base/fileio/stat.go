package fileio

import (
	"os"
	"path/filepath"
)

// Exists reports whether the joined path names something.
func Exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

// IsDir reports whether the joined path names a folder.
func IsDir(elem ...string) bool {
	info, err := os.Stat(filepath.Join(elem...))
	return err == nil && info.IsDir()
}

// Real resolves the links in a path, or returns it as it is where that fails.
func Real(path string) string {
	if free, missing := linkFree(path); free {
		return filepath.Clean(path)
	} else if missing && path != "" {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
