package windows

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"belljar/internal/testkit"
	"belljar/internal/testkit/scriptcmd"
)

// TestScripts runs testdata/*.txtar. Each script has a profile folder with a space in its name,
// belljar on its PATH, the project's testdata in $TESTDATA, and the practice module in $MODULE.
// $SHOUTED_HOME is the profile folder in capitals.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(testkit.Program(t, "./cmd/belljar"))
	module := testkit.Program(t, "./testdata/servers/module", "GOOS=wasip1", "GOARCH=wasm")
	cache := t.TempDir() // shared, so that the module is compiled once
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "Ann Lee")
			for name, value := range map[string]string{
				"USERPROFILE": home, "APPDATA": home + `\AppData\Roaming`, "LOCALAPPDATA": home + `\AppData\Local`,
				"PATH": bin + ";" + os.Getenv("PATH"), "TESTDATA": filepath.Join(testkit.Root(), "testdata"), "MODULE": module,
				"SHOUTED_HOME":      strings.ToUpper(home),
				"BELLJAR_CACHE_DIR": cache, "BELLJAR_OSV_URL": "off", "NO_COLOR": "1",
			} {
				env.Setenv(name, value)
			}
			return os.MkdirAll(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptcmd.Exits, "fill": fill, "start": start},
	})
}

// fill gives files Windows line ends, and puts the working folder, as JSON spells it, in place of WORK.
func fill(ts *testscript.TestScript, _ bool, files []string) {
	replacer := strings.NewReplacer("\n", "\r\n", "WORK", strings.ReplaceAll(ts.Getenv("WORK"), `\`, `\\`))
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(replacer.Replace(ts.ReadFile(file))), 0o644))
	}
}

// start runs an entry of a config as an agent would, and prints its reply to one request: start CONFIG NAME FILE.
func start(ts *testscript.TestScript, _ bool, args []string) {
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &config))
	entry := config.MCPServers[args[1]]
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr = ts.Getenv("WORK"), os.Environ(), ts.Stderr()
	for _, name := range []string{"USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	ts.Check(errors.Join(inErr, outErr, cmd.Start()))
	fmt.Fprint(input, ts.ReadFile(args[2]))
	reply, _ := bufio.NewReader(output).ReadString('\n') // with none, the script's next line fails
	fmt.Fprint(ts.Stdout(), reply)
	ts.Check(errors.Join(input.Close(), cmd.Wait()))
}
