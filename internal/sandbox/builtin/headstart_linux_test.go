package builtin

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"belljar/internal/sandbox"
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

func TestAHeadStartGivesTheSameSandbox(t *testing.T) {
	grant := func(dir string) []sandbox.Mount {
		return []sandbox.Mount{{Source: dir, Target: "/work", Mode: sandbox.Writable}}
	}
	plain, staged := grant(privateFolder(t, "")), grant(privateFolder(t, "/dev/shm"))
	for name, c := range map[string]struct {
		likely, mounts []sandbox.Mount
		fitsRoot       bool // for others, every guess fits
	}{
		"a right guess":            {plain, plain, true},
		"a wrong guess":            {nil, plain, false},
		"a source in root's stage": {staged, staged, false},
	} {
		t.Run(name, func(t *testing.T) {
			var inits atomic.Int32
			usual := wall{native.Wall{Name: Name, InitMounts: true, Command: func(setup native.Setup) (*exec.Cmd, error) {
				inits.Add(1)
				return command(setup)
			}}}
			run := func(w sandbox.Wall) string {
				const script = "cat /work/note; echo x >/work/new; stat -c %u:%g /work/new; id; ls -A / /dev/shm; " +
					"cat /proc/self/uid_map; cut -d' ' -f5,6 /proc/self/mountinfo; grep ^Cap /proc/self/status"
				out, err := sandbox.Run(t.Context(), w, sandbox.Spec{Command: []string{"sh", "-ec", script}, Mounts: c.mounts})
				if err != nil || !strings.HasPrefix(out, "hello\n") {
					t.Fatalf("%v\n%s", err, out)
				}
				return out
			}
			want := run(usual)
			inits.Store(0)
			early, giveUp := sandbox.HeadStart(usual, sandbox.Spec{Mounts: c.likely})
			defer giveUp()
			if got := run(early); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if n := inits.Load(); n != 1 && (c.fitsRoot || os.Geteuid() != 0) {
				t.Errorf("%d inits were started, where the first would do", n)
			}
			if got := run(early); got != want {
				t.Errorf("the second time, got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestAHeadStartThatIsGivenUpEnds(t *testing.T) {
	// Init holds the pipe open for as long as it lives.
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	usual := wall{native.Wall{Name: Name, InitMounts: true, Command: func(setup native.Setup) (*exec.Cmd, error) {
		cmd, err := command(setup)
		cmd.ExtraFiles = []*os.File{w}
		return cmd, err
	}}}
	_, giveUp := sandbox.HeadStart(usual, sandbox.Spec{})
	giveUp()
	if err := r.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("init stays: %v", err)
	}
}
