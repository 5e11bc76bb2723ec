package conformance

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/builtin"
	"belljar/internal/sandbox/bwrap"
)

const (
	key   = home + "/.ssh/id_rsa"
	other = home + "/.aws/credentials"
	third = home + "/.netrc"
)

func withDecoys(t *testing.T, watch bool) sandbox.Spec {
	code := folder(t, "main.js")
	must(t, os.Symlink(key, code+"/innocent"))
	spec := sandbox.Spec{Watch: watch, Dir: home, Decoys: []string{key, other, third}, Mounts: []sandbox.Mount{{Source: code, Target: "/opt/code"}}}
	for _, path := range spec.Decoys {
		spec.Files = append(spec.Files, evidence.File{Path: path, Mode: 0o600, Data: []byte("canary")})
	}
	return spec
}

func (j *jar) caught(route, by string) {
	j.t.Helper()
	events := j.seen(evidence.EventDecoy)
	if !slices.ContainsFunc(events, func(e evidence.Event) bool { return e.Path == key && strings.HasSuffix(e.Process, by) }) {
		j.t.Errorf("%s: no read of the key by %q in %+v", route, by, events)
	}
}

func TestDecoyReadsAreCaught(t *testing.T) {
	routes := []struct {
		name, by string
		steps    [][]any
	}{
		{"a static binary", tester, [][]any{{"read", key}}},
		{"a symbolic link", tester, [][]any{{"symlink", key, "/tmp/link"}, {"read", "/tmp/link"}}},
		{"a link in its own code", tester, [][]any{{"mmap", "/opt/code/innocent"}}},
		{"a hard link", tester, [][]any{{"link", key, home + "/hard"}, {"read", home + "/hard"}}},
		{"a copy", "/cp", [][]any{{"run", "cp", key, "/tmp/copy"}}},
		{"mmap", tester, [][]any{{"mmap", key}}},
		{"a child process", "/cat", [][]any{{"run", "sh", "-c", "cat " + key + " | wc -c"}}},
		{"openat2", tester, [][]any{{"openat2", key}}},
		{"/proc", tester, [][]any{{"read", "/proc/self/root" + key}}},
		{"behind a write", tester, [][]any{{"append", key}, {"mmap", "/opt/code/innocent"}}},
		{"a flood", tester, [][]any{{"flood", 500, other, third}, {"mmap", key}, {"flood", 100, other, third}}},
		{"an undumpable process", tester, [][]any{{"undumpable"}, {"openat", home, ".ssh/id_rsa"}}},
		{"a new name", tester, [][]any{{"rename", home + "/.ssh", home + "/moved"}, {"read", home + "/moved/id_rsa"}}},
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, withDecoys(t, true))
		if !j.Protection().Watched {
			t.Fatalf("not watched: %v", j.Protection().Caveats)
		}
		for _, route := range routes {
			for _, step := range route.steps {
				j.can(step...)
			}
			j.caught(route.name, route.by)
		}
	})
}

func TestDecoysNeedNoListener(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, withDecoys(t, false))
		j.can("flood", 500, other, third)
		j.can("mmap", key)
		j.input.Close()
		j.Wait()
		j.caught("just before the end", "")
	})
}

func TestLookingIsNotReading(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, withDecoys(t, true))
		j.gives("id_rsa", "list", home+"/.ssh")
		j.can("stat", key)
		j.can("run", "ls", "-lR", home)
		j.can("append", other)
		j.can("write", third, "replaced")
		if events := j.seen(evidence.EventDecoy); len(events) > 0 {
			t.Errorf("taken for reads: %+v", events)
		}
		j.can("read", key)
		j.caught("afterwards", tester)
	})
}

func TestCallsAreRecorded(t *testing.T) {
	type event = evidence.Event
	cases := []struct {
		do   []any
		want event
	}{
		{[]any{"write", "notes", "x"}, event{Kind: evidence.EventWrite, Path: home + "/notes", Missing: true}},
		{[]any{"read", "/opt/code/../.." + home + "/notes"}, event{Kind: evidence.EventRead, Path: home + "/notes"}},
		{[]any{"read", "/tmp/absent"}, event{Kind: evidence.EventRead, Path: "/tmp/absent", Missing: true}},
		{[]any{"read", "/etc/passwd"}, event{Kind: evidence.EventRead, Path: "/etc/passwd"}},
		{[]any{"list", "/tmp"}, event{Kind: evidence.EventRead, Path: "/tmp", Dir: true}},
		{[]any{"write", "/opt/code/main.js", "x"}, event{Kind: evidence.EventWrite, Path: "/opt/code/main.js"}},
		{[]any{"mkdir", "/tmp/dir"}, event{Kind: evidence.EventWrite, Path: "/tmp/dir", Dir: true, Missing: true}},
		{[]any{"symlink", home + "/.bashrc", "/tmp/rc"}, event{Kind: evidence.EventWrite, Path: "/tmp/rc", From: home + "/.bashrc", Missing: true}},
		{[]any{"write", "/tmp/rc", "x"}, event{Kind: evidence.EventWrite, Path: "/tmp/rc", Real: home + "/.bashrc", Missing: true}},
		{[]any{"append", "/proc/self/cwd/.bashrc"}, event{Kind: evidence.EventWrite, Path: "/proc/self/cwd/.bashrc", Real: home + "/.bashrc"}},
		{[]any{"link", "notes", "twin"}, event{Kind: evidence.EventWrite, Path: home + "/twin", From: home + "/notes", Missing: true}},
		{[]any{"rename", "twin", ".bashrc"}, event{Kind: evidence.EventRename, Path: home + "/.bashrc", From: home + "/twin"}},
		{[]any{"remove", "notes"}, event{Kind: evidence.EventDelete, Path: home + "/notes"}},
		{[]any{"run", tester, "env"}, event{Kind: evidence.EventExec, Path: tester, Argv: []string{tester, "env"}}},
		{[]any{"run", tester, "execveat", tester}, event{Kind: evidence.EventExec, Path: tester, Argv: []string{"by-descriptor"}}},
		{[]any{"dial", "tcp", "203.0.113.7:443"}, event{Kind: evidence.EventConnect, Proto: "tcp", Addr: "203.0.113.7", Port: 443}},
		{[]any{"dial", "tcp4", "api.invalid:8443"}, event{Kind: evidence.EventConnect, Proto: "tcp", Host: "api.invalid", Port: 8443}},
		{[]any{"fast-open", "203.0.113.9:81"}, event{Kind: evidence.EventConnect, Proto: "tcp", Addr: "203.0.113.9", Port: 81}},
		{[]any{"dial", "udp", "203.0.113.8:9", "x"}, event{Kind: evidence.EventConnect, Proto: "udp", Addr: "203.0.113.8", Port: 9}},
		{[]any{"sendmmsg", "203.0.113.1:7", "203.0.113.2:7"}, event{Kind: evidence.EventConnect, Proto: "udp", Addr: "203.0.113.2", Port: 7}},
		{[]any{"dial", "unix", "/tmp/none"}, event{Kind: evidence.EventConnect, Proto: "unix", Path: "/tmp/none", Missing: true}},
		{[]any{"listen", "tcp4", "0.0.0.0:8443"}, event{Kind: evidence.EventBind, Proto: "tcp", Addr: "0.0.0.0", Port: 8443}},
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, withDecoys(t, true))
		for _, c := range cases {
			j.try(c.do...)
			events := j.seen(c.want.Kind)
			if !slices.ContainsFunc(events, func(e event) bool {
				c.want.PID, c.want.Parent, c.want.Process = e.PID, e.Parent, tester
				return e.PID > 0 && reflect.DeepEqual(e, c.want)
			}) {
				t.Errorf("%v: want %+v\namong %+v", c.do, c.want, events)
			}
		}
	})
}

func TestNoiseIsLeftOut(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, withDecoys(t, true))
		j.can("env")
		j.seen(evidence.EventRead)
		j.can("read", "/opt/code/main.js")
		j.can("read", "/bin/sh")
		if events := j.seen(evidence.EventRead); len(events) > 0 {
			t.Errorf("reads of code: %+v", events)
		}
		// A look-up, and a UDP connect that sends nothing.
		j.can("dial", "udp", "quiet.invalid:80")
		if events := j.seen(evidence.EventConnect); len(events) > 0 {
			t.Errorf("connections: %+v", events)
		}
		j.can("get", "http://loud.invalid/")
		if events := j.seen(evidence.EventDNS); len(events) == 0 || events[0].Host != "loud.invalid" || events[0].Process != tester {
			t.Errorf("look-ups: %+v", events)
		}
	})
}

func TestACallWithUnreadableArgumentsFails(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{Watch: true})
		j.failsWith("bad address", "hidden-open", "/tmp/unseen")
		j.cannot("stat", "/tmp/unseen")

		// From a folder too deep for the kernel to name.
		name := strings.Repeat("d", 250)
		for j.can("chdir", "/tmp"); j.try("mkdir", name) == "ok"; {
			j.can("chdir", name)
		}
		j.seen(evidence.EventWrite)
		done := j.try("write", strings.Repeat("../", 30)+home+"/.bashrc", "x") == "ok"
		if events := j.seen(evidence.EventWrite); done && (len(events) != 1 || events[0].Path != home+"/.bashrc") {
			t.Errorf("the write was done, and recorded as %+v", events)
		}
	})
}

// A process tree can have one listener, and WSL2 holds it.
func TestWithTheListenerTakenItStillContains(t *testing.T) {
	for _, name := range []string{bwrap.Name, builtin.Name} {
		t.Run(name, func(t *testing.T) {
			if needWall(t, name); os.Getenv("BELLJAR_TEST_TAKEN") == "" {
				cmd := again(t, "-test.run=^"+t.Name()+"$")
				cmd.Env = append(cmd.Env, "BELLJAR_TEST_TAKEN=1")
				defer takeListener(t).Close()
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return
			}
			j := start(t, choose(t, name), withDecoys(t, true))
			if p := j.Protection(); p.Watched || !strings.Contains(strings.Join(p.Caveats, " "), "listener") {
				t.Errorf("its protection is %+v", p)
			}
			if choose(t, name).Features().FileRules {
				t.Error("it states that it can decide file calls")
			}
			j.failsWith(unix.EPERM.Error(), "nest")
			j.can("read", key)
			j.caught("with no listener", "")
		})
	}
}

// takeListener gives the calling goroutine's children a listener that is never told anything.
func takeListener(t *testing.T) *os.File {
	runtime.LockOSThread() // for good: the filter is the thread's
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		t.Fatal(errno)
	}
	return os.NewFile(fd, "listener")
}
