package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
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
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a program and requires an exit code: exits 2 belljar scan nonsense.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
