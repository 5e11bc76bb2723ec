package supervisor

import (
	"os"
	"path/filepath"
	"testing"

	"belljar/internal/sandbox"
)

// These tests use a folder shaped like a cgroup tree: few machines let a test have a real one.
func TestOnlyADelegatedCgroupIsUsed(t *testing.T) {
	mount, uid := t.TempDir(), max(os.Geteuid(), 1)
	for dir, controllers := range map[string]string{"app.slice": "cpu memory pids\n", "bare.slice": "pids\n"} {
		_ = os.Mkdir(filepath.Join(mount, dir), 0o755)
		_ = os.WriteFile(filepath.Join(mount, dir, "cgroup.subtree_control"), []byte(controllers), 0o644)
		_ = os.Chown(filepath.Join(mount, dir), uid, -1)
	}
	cases := []struct {
		own  string
		uid  int
		want string
	}{
		{"0::/app.slice/term.scope\n", uid, filepath.Join(mount, "app.slice")},
		{"0::/app.slice/term.scope\n", uid + 1, ""},
		{"0::/app.slice/term.scope\n", 0, ""},
		{"0::/bare.slice/term.scope\n", uid, ""},
		{"4:memory:/app.slice/x\n0::/app.slice/x\n", uid, ""},
	}
	for _, c := range cases {
		if got := delegated(mount, c.own, c.uid); got != c.want {
			t.Errorf("%q as %d: got %q, want %q", c.own, c.uid, got, c.want)
		}
	}
}

func TestCgroupIsLimitedAndBlamed(t *testing.T) {
	c := joinCgroup(t.TempDir(), 77, sandbox.Limits{Memory: 1000, Disk: 24})
	for name, want := range map[string]string{"memory.max": "1024", "cgroup.procs": "77"} {
		if got, _ := os.ReadFile(filepath.Join(string(c), name)); string(got) != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	for events, want := range map[string]bool{"max 9\noom 0\noom_kill 0\n": false, "max 9\noom 1\noom_kill 1\noom_group_kill 0\n": true} {
		_ = os.WriteFile(filepath.Join(string(c), "memory.events"), []byte(events), 0o644)
		if c.outOfMemory() != want {
			t.Errorf("outOfMemory is not %v after %q", want, events)
		}
	}
}
