package fileio

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// TestRealAgreesWithTheLibrary tries every path of up to three names in a tree with links of each kind.
func TestRealAgreesWithTheLibrary(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	if err := errors.Join(os.MkdirAll("dir/dir", 0o755), os.WriteFile("file", nil, 0o644), os.Symlink("dir/dir", "deep"),
		os.Symlink(root+"/file", "dir/file"), os.Symlink("missing", "dangling"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	var try func(path string, depth int)
	try = func(path string, depth int) {
		want, err := filepath.EvalSymlinks(path)
		if err != nil {
			want = path
		}
		if got := Real(path); got != want {
			t.Errorf("Real(%q) = %q, want %q", path, got, want)
		}
		for _, name := range []string{"", ".", "..", "dir", "file", "deep", "dangling", "missing"} {
			if depth > 0 {
				try(path+"/"+name, depth-1)
			}
		}
	}
	try(root, 3)
	try(".", 3)
	try("loop", 1)
	try("", 0)
}
