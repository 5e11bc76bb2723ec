package paths

import (
	"os"
	"path/filepath"
)

// Short spells a path for a person, with ~ for the home.
func Short(path string) string {
	if home, err := os.UserHomeDir(); err == nil && home != filepath.Dir(home) && Within(path, filepath.Clean(home)) {
		return "~" + path[len(filepath.Clean(home)):]
	}
	return path
}
