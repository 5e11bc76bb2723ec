package conformance

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/landlock"
)

// These tests are of the wall that has a view instead of namespaces.

func TestWithoutALoopbackTheViewIsUnavailable(t *testing.T) {
	const variable = "BELLJAR_TEST_LOOPBACK_DOWN"
	if os.Getenv(variable) != "" {
		_, err := landlock.New()
		if why, ok := errors.AsType[*sandbox.UnavailableError](err); !ok || !strings.Contains(why.Cause, "loopback") {
			t.Fatalf("got %v, want the loopback to be missed", err)
		}
		return
	}
	needWall(t, landlock.Name)
	cmd := again(t, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr.Cloneflags = append(cmd.Env, variable+"=1"), unix.CLONE_NEWUSER|unix.CLONE_NEWNET
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestInAViewNoConnectIsLeftPending(t *testing.T) {
	j := start(t, choose(t, landlock.Name), sandbox.Spec{})
	j.gives("resource temporarily unavailable, closed, then connected", "overfill")
	for _, option := range []int{unix.SO_ATTACH_FILTER, unix.SO_ATTACH_BPF} {
		j.failsWith("not permitted", "call", unix.SYS_SETSOCKOPT, 0, unix.SOL_SOCKET, option, 0, 0)
	}
}

// A second link stands in for a file system that ignores case.
func TestInAViewAMaskHasNoOtherSpelling(t *testing.T) {
	dir := folder(t, ".env", ".Env", "pass", "\u00e9")
	must(t, errors.Join(os.Link(dir+"/.env", dir+"/.ENV"), os.Link(dir+"/pass", dir+"/pa\u00df")))
	j := start(t, choose(t, landlock.Name), sandbox.Spec{Dir: "/work", Mounts: []sandbox.Mount{
		{Source: dir, Target: "/work", Mode: sandbox.Writable},
		{Target: "/work/.env", Mode: sandbox.Masked}, {Target: "/work/pass", Mode: sandbox.Masked},
	}})
	for _, name := range []string{".ENV", "pa\u00df"} {
		j.failsWith(denied, "read", name)
		j.failsWith(denied, "rename", name, "moved")
	}
	j.gives("real .Env", "read", ".Env")
	j.gives("real \u00e9", "read", "\u00e9")
	j.can("write", "PASS", "another file")
}

func TestTruncateKeepsToTheFileSizeLimit(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{Limits: sandbox.Limits{FileSize: 1 << 20}})
		j.can("write", "/tmp/file", "x")
		j.can("call", unix.SYS_TRUNCATE, "/tmp/file", 1<<20)
		j.failsWith("file too large", "call", unix.SYS_TRUNCATE, "/tmp/file", 1<<20+1)
	})
}

func TestTheLoopbackAnswersIoctls(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{})
		j.gives("lo [127 0 0 1] 0x49 65536", "first-interface")
	})
}

func TestInAViewAHiddenProgramDoesNotStart(t *testing.T) {
	dir := folder(t, ".ssh/key")
	program, err := os.ReadFile("/bin/true")
	must(t, err)
	for name, data := range map[string][]byte{"plain": program, ".ssh/tool": program, "masked": program, "script": []byte("#!/work/.ssh/tool\n")} {
		must(t, os.WriteFile(dir+"/"+name, data, 0o755))
	}
	spec := ruledSpec(dir)
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Target: "/work/masked", Mode: sandbox.Masked})
	j := start(t, choose(t, landlock.Name), spec)
	j.can("run", "/work/plain")
	for _, name := range []string{".ssh/tool", "masked", "script"} {
		j.failsWith(denied, "run", "/work/"+name)
	}
}
