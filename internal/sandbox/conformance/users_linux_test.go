package conformance

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/container"
)

// rerun runs the suite again, as whoever start makes it, if this is root's first run.
func rerun(t *testing.T, start func(*exec.Cmd) ([]byte, error)) {
	if os.Geteuid() != 0 || os.Getenv(testerVariable) != "" {
		t.Log("only root can run the suite as someone else")
		return
	}
	if slices.Equal(chosenWalls(), []string{container.Name}) {
		t.Skip("a second run has no engine")
	}
	t.Parallel()
	out, err := start(again(t, "-test.v"))
	if err != nil || !strings.Contains(string(out), "--- PASS: TestOutsideIsOutOfReach/") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	rerun(t, func(cmd *exec.Cmd) ([]byte, error) {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: 61000, Gid: 61000}
		return cmd.CombinedOutput()
	})
}

// Such a root cannot map owners either, so this also tests the copying of root's files.
func TestAsRootInsideDocker(t *testing.T) {
	rerun(t, func(cmd *exec.Cmd) ([]byte, error) {
		runtime.LockOSThread() // for good: the bounding set is the thread's
		for _, capability := range []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_PTRACE, unix.CAP_NET_ADMIN, unix.CAP_DAC_READ_SEARCH} {
			must(t, unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0))
		}
		return cmd.CombinedOutput()
	})
}
