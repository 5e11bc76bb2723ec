package golang

import (
	"path/filepath"
	"testing"

	"belljar/internal/base/fileio"
)

func TestAModulesCapitalsAreRestored(t *testing.T) {
	cache := t.TempDir()
	if err := fileio.WriteCache(filepath.Join(cache, "a.invalid/!big/@v/v1.0.0-!r!c1.zip"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if got := goModules(cache); len(got) != 1 || got[0].Name != "a.invalid/Big" || got[0].Version != "v1.0.0-RC1" {
		t.Errorf("got %+v", got)
	}
}
