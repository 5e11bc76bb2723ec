package initproc

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Go initialises a package after all that it imports, and the others in the order of their names.
// So with net among its imports, every sandbox's init would first set up SQLite, Markdown and the rest.
func TestInitImportsNoNetworkCode(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	imports := strings.Fields(string(out))
	if err != nil || !slices.Contains(imports, "os") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, heavy := range []string{"net", "net/url", "regexp"} {
		if slices.Contains(imports, heavy) {
			t.Errorf("init imports %s, through one of %v", heavy, imports)
		}
	}
}
