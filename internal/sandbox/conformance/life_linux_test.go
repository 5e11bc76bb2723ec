package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/builtin"
)

func TestLimitsHoldAndAreNamed(t *testing.T) {
	const mebibyte = 1 << 20
	cases := []struct {
		limits sandbox.Limits
		excess []any
		want   string
	}{
		// No one process is over the limit.
		{sandbox.Limits{Memory: 96 * mebibyte}, []any{"spawn", 3, "eat", 48}, "memory limit of 96 MiB"},
		{sandbox.Limits{Memory: 32 * mebibyte}, []any{"hoard", 200}, "memory limit of 32 MiB"},
		{sandbox.Limits{Processes: 20}, []any{"spawn", 60, "sleep"}, "limit of 20 processes"},
		{sandbox.Limits{CPU: 200 * time.Millisecond}, []any{"spawn", 2, "spin"}, "CPU time limit of 200ms"},
		{sandbox.Limits{Disk: 8 * mebibyte}, []any{"fill", "/tmp", 20, 1}, "disk limit of 8 MiB"},
		{sandbox.Limits{Disk: 9 * mebibyte}, []any{"fill", "/scratch", 20, 1}, "disk limit of 9 MiB"},
		{sandbox.Limits{FileSize: mebibyte}, []any{"fill", home, 1, 2}, "file size limit of 1 MiB"},
		{sandbox.Limits{Wall: 100 * time.Millisecond}, []any{"sleep"}, "wall time limit of 100ms"},
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		for _, c := range cases {
			j := start(t, wall, sandbox.Spec{Limits: c.limits, Mounts: []sandbox.Mount{{Source: folder(t), Target: "/scratch", Mode: sandbox.Scratch}}})
			j.try(c.excess...)
			if exit := j.Wait(); exit.Limit != c.want || exit.Code == 0 || len(j.Protection().Limits) != 1 {
				t.Errorf("%v: ended with %+v under %q, want the %s", c.excess, exit, j.Protection().Limits, c.want)
			}
		}
	})
}

func TestWithinLimitsNothingIsBlamed(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{Limits: sandbox.Limits{
			Memory: 256 << 20, Disk: 16 << 20, FileSize: 4 << 20, OpenFiles: 64, Processes: 32, CPU: time.Minute, Wall: time.Hour,
		}})
		j.can("fill", "/tmp", 2, 1)
		j.failsWith("cannot allocate memory", "call", syscall.SYS_SHMGET, 0, 1<<20, 0o600)
		j.can("open-many", 30)
		j.failsWith("too many open files", "open-many", 64)
		j.try("exit", 3)
		if exit := j.Wait(); exit != (sandbox.Exit{Code: 3}) {
			t.Errorf("ended with %+v", exit)
		}
	})
}

func TestTheWholeTreeEnds(t *testing.T) {
	ends := map[string]struct {
		end  func(*jar)
		want sandbox.Exit
	}{
		"end of input": {func(j *jar) { j.input.Close() }, sandbox.Exit{}},
		"signal":       {func(j *jar) { j.can("catch"); must(j.t, j.Signal(syscall.SIGTERM)) }, sandbox.Exit{Code: 42}},
		"kill":         {func(j *jar) { j.Kill() }, sandbox.Exit{Code: 137, Signal: "SIGKILL"}},
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		for name, c := range ends {
			mark := rand.Text()
			j := start(t, wall, sandbox.Spec{})
			j.can("spawn", 2, "sleep", mark)
			eventually(t, "the children run", func() bool { return running(mark) == 2 })
			c.end(j)
			if exit := j.Wait(); exit != c.want || running(mark) > 0 {
				t.Errorf("%s: ended with %+v, and left %d running", name, exit, running(mark))
			}
			if _, err := io.ReadAll(j.output); err != nil {
				t.Errorf("%s: its output did not end: %v", name, err)
			}
		}
	})
}

func TestTheTreeEndsWhenBelljarIsKilled(t *testing.T) {
	const variable = "BELLJAR_TEST_DOOMED"
	if name, mark, ok := strings.Cut(os.Getenv(variable), " "); ok {
		j := start(t, choose(t, name), sandbox.Spec{Watch: true})
		j.can("spawn", 1, "sleep", mark)
		j.try("sleep")
		return
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		mark := rand.Text()
		cmd := again(t, "-test.run=^TestTheTreeEndsWhenBelljarIsKilled$")
		cmd.Env = append(cmd.Env, variable+"="+wall.Name()+" "+mark)
		must(t, cmd.Start())
		eventually(t, "the child runs", func() bool { return running(mark) == 1 })
		storage, _ := os.Readlink(processesWith(mark)[0] + "/cwd")
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()
		eventually(t, "the child has ended", func() bool { return running(mark) == 0 })
		if wall.Features().SharesUser {
			eventually(t, "its files are gone", func() bool { _, err := os.Stat(storage); return storage != "" && err != nil })
		}
	})
}

func TestOrdinaryProgramsWork(t *testing.T) {
	const script = `echo "$(id -un) $(hostname)" >/dev/stderr; cat /proc/self/fd/0; awk 'BEGIN { print 6*7 }'; exit 5`
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		output, err := sandbox.Run(t.Context(), wall, sandbox.Spec{Command: []string{"sh", "-c", script}, Env: []string{"USER=dev"}, Watch: true})
		if failure, _ := errors.AsType[*sandbox.Failure](err); failure == nil || failure.Exit.Code != 5 ||
			!strings.Contains(output, "dev devbox\n") || !strings.Contains(output, "42\n") {
			t.Errorf("got %q, %v", output, err)
		}
	})
}

func TestBadSpecsAreExplained(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		_, err := wall.Start(t.Context(), sandbox.Spec{Command: []string{"no-such-program"}})
		if command, _ := errors.AsType[*sandbox.CommandError](err); command == nil || !command.Missing {
			t.Errorf("a missing program: %v", err)
		}
		_, err = wall.Start(t.Context(), sandbox.Spec{Command: []string{"true"}, Mounts: []sandbox.Mount{{Source: "/no/such/folder"}}})
		if !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "/no/such/folder") {
			t.Errorf("a missing folder: %v", err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err = wall.Start(cancelled, sandbox.Spec{Command: []string{"true"}}); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled start: %v", err)
		}
	})
}

func TestDialReachesTheServersPort(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{})
		if _, err := j.Dial(t.Context(), 3000); err == nil {
			t.Error("connected to a closed port")
		}
		j.can("listen", "tcp", "127.0.0.1:3000")
		conn, err := j.Dial(t.Context(), 3000)
		must(t, err)
		defer conn.Close()
		_, _ = conn.Write([]byte("echo"))
		reply := make([]byte, 4)
		if _, err := io.ReadFull(conn, reply); string(reply) != "echo" {
			t.Errorf("got %q, %v", reply, err)
		}
	})
}

// Descriptors of ended sandboxes would keep their throwaway files in memory.
func TestAnEndedSandboxIsReleased(t *testing.T) {
	j := start(t, choose(t, builtin.Name), sandbox.Spec{Watch: true, Home: "/let-go"})
	j.Kill()
	j.Wait()
	if held, _ := filepath.Glob("/proc/self/fd/*/let-go"); len(held) > 0 {
		t.Errorf("its root is still open: %v", held)
	}
}

func TestIdleWaitsForBackgroundWork(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{Watch: true})
		for range 5 {
			j.can("spawn", 1, "get", "https://late.invalid/")
			eventually(t, "it is idle", j.Idle)
			if len(j.seen(evidence.EventSend)) == 0 {
				t.Error("it was idle before its child had sent the request")
			}
		}
		j.can("spawn", 1, "spin")
		if j.Idle() {
			t.Error("it is idle while a child computes")
		}
		j.Kill()
		if j.Wait(); !j.Idle() {
			t.Error("it is busy after its end")
		}
	})
}

func TestACommandThatWaitsForInputIsIdle(t *testing.T) {
	eachKind(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{})
		j.cannot("read", "/absent")
		eventually(t, "it is idle", j.Idle)
	})
}

func TestAClosedFolderCountsTowardsTheDiskLimit(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		for _, dir := range []string{"/tmp/closed", "/scratch/closed"} {
			scratch := folder(t)
			t.Cleanup(func() { _ = os.Chmod(scratch+"/closed", 0o700) })
			j := start(t, wall, sandbox.Spec{
				Limits: sandbox.Limits{Disk: 8 << 20}, Mounts: []sandbox.Mount{{Source: scratch, Target: "/scratch", Mode: sandbox.Scratch}},
			})
			j.can("mkdir", dir)
			j.can("chmod", dir, 0o300)
			j.try("fill", dir, 20, 1)
			if exit := j.Wait(); exit.Limit != "disk limit of 8 MiB" {
				t.Errorf("%s: ended with %+v", dir, exit)
			}
		}
	})
}
