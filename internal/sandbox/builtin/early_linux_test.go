package builtin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/native"
)

// privateFolder makes a folder that only this user can read, with a file named note.
func privateFolder(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "belljar-test-") //nolint:usetesting // the parent matters
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(dir) })
		err = os.WriteFile(filepath.Join(dir, "note"), []byte("hello\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// counting returns the wall, and the number of inits that it has had to start itself.
func counting() (sandbox.Wall, *atomic.Int32) {
	inits := new(atomic.Int32)
	return wall{native.Wall{Name: Name, InitMounts: true, Command: func(setup native.Setup) (*exec.Cmd, error) {
		inits.Add(1)
		return command(setup)
	}}}, inits
}

func TestAnEarlyInitGivesTheSameSandbox(t *testing.T) {
	const script = "cat /work/note; echo x >/work/new; stat -c %u:%g /work/new; id; ls -A / /dev/shm /proc/self/fd; " +
		"cat /proc/self/[ug]id_map /proc/self/setgroups; cut -d' ' -f5,6 /proc/self/mountinfo; " +
		"grep -E '^(Cap|Groups)' /proc/self/status; grep -hE '^([UG]id|Groups)' /proc/1/task/*/status | sort -u"
	for name, parent := range map[string]string{"a plain source": "", "a source in root's stage": "/dev/shm"} {
		t.Run(name, func(t *testing.T) {
			dir := privateFolder(t, parent)
			mounts := []sandbox.Mount{{Source: dir, Target: "/work", Mode: sandbox.Writable}}
			w, inits := counting()
			run := func() string {
				out, err := sandbox.Run(t.Context(), w, sandbox.Spec{Command: []string{"sh", "-ec", script}, Mounts: mounts})
				if err != nil || !strings.HasPrefix(out, "hello\n") {
					t.Fatalf("%v\n%s", err, out)
				}
				return out
			}
			want, before := run(), machineMounts(t)
			// Before Linux 6.3 a tmpfs cannot be mapped. The command then keeps root's uid, which needs a new init.
			if strings.Contains(want, "/proc/sys ro") {
				inits.Add(-1)
			}
			initcmd.StartEarly()
			if got := run(); got != want || inits.Load() != 1 {
				t.Errorf("%d inits were started as usual; got\n%s\nwant\n%s", inits.Load(), got, want)
			}
			if got := run(); got != want || inits.Load() != 2 {
				t.Errorf("after the early init, got\n%s\nwant\n%s", got, want)
			}
			if after := machineMounts(t); after != before {
				t.Errorf("the machine's mounts on /dev/shm were %d, and are %d", before, after)
			}
		})
	}
}

func machineMounts(t *testing.T) int {
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Count(string(table), " /dev/shm")
}

func TestAnEarlyInitThatDiedIsReplaced(t *testing.T) {
	initcmd.StartEarly()
	if err := syscall.Kill(child(t), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	for !strings.Contains(status(child(t)), "State:\tZ") {
		time.Sleep(time.Millisecond)
	}
	w, _ := counting()
	out, err := sandbox.Run(t.Context(), w, sandbox.Spec{Command: []string{"echo", "hello"}})
	if err != nil || out != "hello\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAnEarlyInitThatIsDroppedEnds(t *testing.T) {
	initcmd.StartEarly()
	pid := child(t)
	initcmd.DropEarly()
	for deadline := time.Now().Add(time.Minute); status(pid) != ""; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("init stays:\n%s", status(pid))
		}
	}
}

func status(pid int) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return string(text)
}

// child waits for a child of this process that is the first of a namespace and has reached init's code.
func child(t *testing.T) int {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for field := range strings.FieldsSeq(string(text)) {
				pid, _ := strconv.Atoi(field)
				if s := status(pid); strings.Contains(s, "belljar-init") && strings.Contains(s, "\t1\nNSpgid") {
					return pid
				}
			}
		}
	}
	t.Fatal("no init has started")
	return 0
}
