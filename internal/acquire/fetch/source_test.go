package fetch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAFileThatVanishesDuringTheWalkIsLeftOut(t *testing.T) {
	p := Project{Root: t.TempDir()}
	for _, name := range []string{"a", "b", "c"} {
		if err := os.WriteFile(filepath.Join(p.Root, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var seen []string
	err := p.each(func(name string, _ fs.FileMode, _ []byte) error {
		seen = append(seen, name)
		return os.RemoveAll(filepath.Join(p.Root, "b"))
	})
	if err != nil || !slices.Equal(seen, []string{"a", "c"}) {
		t.Errorf("got %q, %v", seen, err)
	}
	if _, err := (Project{Root: filepath.Join(p.Root, "absent")}).Digest(); err == nil {
		t.Error("a folder that is not there has a digest")
	}
}
