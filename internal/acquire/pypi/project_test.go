package pypi

import (
	"strings"
	"testing"
	"testing/fstest"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
)

func TestAProjectsProgramMayBeNamedAfterPython(t *testing.T) {
	for bin, want := range map[string]string{"python-notes": "from notes import main", "python3": "venv/bin/python3"} {
		command, _ := Ecosystem{}.Command(fetch.BuiltProject{
			Project: fetch.Project{Bin: bin, Server: project.Server{Dir: "."}}, Tree: &fetch.Tree{Dir: t.TempDir()},
			FS: fstest.MapFS{"pyproject.toml": {Data: []byte("[project.scripts]\npython-notes = 'notes:main'")}},
		})
		if !strings.Contains(strings.Join(command, " "), want) {
			t.Errorf("%s starts as %q", bin, command)
		}
	}
}
