package acquire

import (
	"strings"
	"testing"

	"belljar/internal/target"
)

func TestNoFileStandsInForAnImagesName(t *testing.T) {
	home := userWith(t, map[string]string{"notes/Dockerfile": "", "team/notes/index.json": "", "notes.tar": ""})
	t.Chdir(home)
	t.Setenv("PATH", home) // so that no engine is asked
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	const byName, fromFile = "neither cached nor in a running engine", "nor an OCI layout"
	for line, want := range map[string]string{
		"docker run notes": byName, "docker run team/notes": byName, "podman run notes.tar": byName, "docker:notes": byName,
		"docker:team/notes": fromFile, "docker:notes.tar": fromFile, "docker:./notes": fromFile,
	} {
		tg, err := target.Parse(line)
		if err != nil {
			tg = target.FromCommand(strings.Fields(line), nil, home)
		}
		if _, err := Locate(t.Context(), tg, Options{Offline: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
