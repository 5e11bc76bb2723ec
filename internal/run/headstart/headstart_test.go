package headstart

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestOnlyRunWithTheDefaultWallGetsAHeadStart(t *testing.T) {
	for line, want := range map[string]bool{
		"run -- true": true, "run --policy a npx:b": true, "run -- server --sandbox": true,
		"run --sandbox landlock -- true": false, "run --sandbox=container npx:b": false,
		"scan run": false, "-- run": false, "": false,
	} {
		if wantsDefaultWall(strings.Fields(line)) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

// Go initialises a package after all that it imports, and the others in the order of their names.
func TestItImportsNothingThatWouldDelayIt(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	imports := strings.Fields(string(out))
	if err != nil || !slices.Contains(imports, "os") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, late := range []string{"fmt", "golang.org/x/sys/unix", "os/exec", "reflect"} {
		if slices.Contains(imports, late) {
			t.Errorf("it imports %s, through one of %v", late, imports)
		}
	}
}
