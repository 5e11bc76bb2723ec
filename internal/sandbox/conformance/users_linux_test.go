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
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/landlock"
	"belljar/internal/testkit"
)

// rerun runs the suite again, as whoever start makes it, if this is root's first run.
func rerun(t *testing.T, start func(*exec.Cmd) ([]byte, error)) {
	if os.Geteuid() != 0 || os.Getenv(testerVariable) != "" {
		t.Log("only root can run the suite as someone else")
		return
	}
	if slices.Equal(askedWalls(), []string{container.Name}) {
		t.Skip("a second run has no engine")
	}
	t.Parallel()
	cmd := again(t, "-test.v")
	leaveNetwork(t)
	passes(t, cmd, start)
}

func passes(t *testing.T, cmd *exec.Cmd, start func(*exec.Cmd) ([]byte, error)) {
	if out, err := start(cmd); err != nil || !strings.Contains(string(out), "--- PASS: TestOutsideIsOutOfReach/") {
		t.Fatalf("%v\n%s", err, out)
	}
}

// leaveNetwork gives the calling goroutine's children a network with nothing but a loopback.
func leaveNetwork(t *testing.T) {
	runtime.LockOSThread() // for good: the namespace is the thread's
	must(t, unix.Unshare(unix.CLONE_NEWNET))
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer unix.Close(fd)
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}

// Root's second runs do this too.
func TestWithNoNetwork(t *testing.T) {
	if os.Geteuid() == 0 || slices.Equal(chosenWalls(), askedWalls()) {
		t.Log("no wall is left out")
		return
	}
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	cmd := again(t)
	cmd.Path, cmd.Args = testkit.Need(t, "bwrap"), []string{"bwrap", "--dev-bind", "/", "/", "--unshare-net", self, "-test.v"}
	cmd.Env = append(cmd.Env, wallsVariable+"="+landlock.Name)
	passes(t, cmd, (*exec.Cmd).CombinedOutput)
}

// This run also takes the paths of Linux 6.1, whose Landlock knows nothing of truncation, networks, signals or sockets.
func TestAsAnOrdinaryUser(t *testing.T) {
	rerun(t, func(cmd *exec.Cmd) ([]byte, error) {
		cmd.Env = append(cmd.Env, initproc.LandlockVariable+"=2")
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
