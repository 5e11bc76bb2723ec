package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"belljar/internal/testkit/scriptcmd"
)

// TestScripts runs testdata/*.txtar. Each script has an empty home, belljar on
// its PATH, and the project's testdata folder in $TESTDATA.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(binary(t))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for _, pair := range os.Environ() {
				// Downloads need the machine's trust and proxy settings.
				name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
				if strings.Contains(name, "CERT") || strings.HasSuffix(name, "_PROXY") || name == "PYENV_ROOT" {
					env.Vars = append(env.Vars, pair)
				}
			}
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			env.Setenv("HOME", home)
			env.Setenv("TESTDATA", testdata())
			env.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			return os.MkdirAll(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptcmd.Exits},
	})
}
