package conformance

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// TestAsAnOrdinaryUser runs the suite again without privileges, if this run has them.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Log("this whole run is an ordinary user's; run it as root to test root too")
		return
	}
	t.Parallel()
	cmd := again(t, "-test.v")
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: 61000, Gid: 61000}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: TestOutsideIsOutOfReach/builtin") {
		t.Fatalf("%v\n%s", err, out)
	}
}
