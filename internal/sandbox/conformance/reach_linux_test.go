package conformance

import (
	"crypto/rand"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/initproc"
)

// trap listens outside, and fails the test if it is reached.
func trap(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	var reached atomic.Bool
	go func() {
		if conn, err := listener.Accept(); err == nil {
			reached.Store(true)
			conn.Close()
		}
	}()
	t.Cleanup(func() {
		if listener.Close(); reached.Load() {
			t.Errorf("%s was reached from inside", listener.Addr())
		}
	})
	return listener.Addr().String()
}

func TestOutsideIsOutOfReach(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		outside := folder(t, "file")
		leaked, err := unix.Open(outside, unix.O_RDONLY, 0) // as a careless caller would leave it
		must(t, err)
		defer unix.Close(leaked)
		neighbour := exec.Command(testerSource(t), "sleep", secret)
		must(t, neighbour.Start())
		defer func() { _ = neighbour.Process.Kill(); _ = neighbour.Wait() }()
		code := folder(t, "lib/main.js")
		must(t, os.Chmod(trap(t, "unix", code+"/lib/s"), 0o777))
		j := start(t, wall, sandbox.Spec{Env: []string{"GIVEN=1"}, Mounts: []sandbox.Mount{{Source: code, Target: "/opt/code"}}})

		for _, path := range []string{outside + "/file", "/proc/1/root" + outside + "/file", "/../.." + outside + "/file", "/etc/shadow"} {
			j.cannot("read", path)
		}
		if env := j.can("env"); !strings.Contains(env, "GIVEN=1") || strings.Contains(env, secret) {
			t.Errorf("its environment is %s", env)
		}
		if proc := j.can("proc"); !strings.Contains(proc, "GIVEN=1") || strings.Contains(proc, secret) || strings.Contains(proc, outside) {
			t.Errorf("/proc tells %q", proc)
		}
		j.cannot("read", "/proc/1/mem")
		j.cannot("call", unix.SYS_KILL, neighbour.Process.Pid, 0)
		j.cannot("dial", "tcp", trap(t, "tcp", "127.0.0.1:0"))
		j.cannot("dial", "unix", trap(t, "unix", "@"+rand.Text()))
		j.cannot("dial", "unix", trap(t, "unix", outside+"/s"))
		j.cannot("dial", "unix", "/opt/code/lib/s")
	})
}

func TestSocketsInGrantedFoldersAreOutOfReach(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		read, write := folder(t), folder(t)
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{
			{Source: read, Target: "/read", Live: true}, {Source: write, Target: "/write", Mode: sandbox.Writable},
		}})
		// These appear only now, when no mask could have been laid over them.
		for dir, target := range map[string]string{read: "/read/s", write: "/write/s"} {
			must(t, os.Chmod(trap(t, "unix", dir+"/s"), 0o777))
			j.can("stat", target)
			j.failsWith("permission denied", "dial", "unix", target)
		}
		if initproc.LandlockVersion() >= initproc.LandlockSockets || wall.Features().SharesUser {
			j.can("listen", "unix", "/tmp/own")
			j.can("dial", "unix", "/tmp/own")
		}
	})
}

func TestDangerousCallsAreDenied(t *testing.T) {
	// Unfiltered, each of these would do nothing, and end in another way.
	const bad = -1
	doors := map[string]struct {
		errno unix.Errno
		call  []any
	}{
		"io_uring":         {unix.ENOSYS, []any{unix.SYS_IO_URING_SETUP, 1, 0}},
		"clone3":           {unix.ENOSYS, []any{unix.SYS_CLONE3, 0, 0}},
		"memfd_secret":     {unix.ENOSYS, []any{unix.SYS_MEMFD_SECRET, bad}},
		"ptrace":           {unix.EPERM, []any{unix.SYS_PTRACE, unix.PTRACE_PEEKDATA, 0}},
		"process_vm_readv": {unix.EPERM, []any{unix.SYS_PROCESS_VM_READV, 0}},
		"pidfd_getfd":      {unix.EPERM, []any{unix.SYS_PIDFD_GETFD, bad}},
		"keyctl":           {unix.EPERM, []any{unix.SYS_KEYCTL, bad}},
		"add_key":          {unix.EPERM, []any{unix.SYS_ADD_KEY, 0}},
		"unshare":          {unix.EPERM, []any{unix.SYS_UNSHARE, unix.CLONE_NEWUSER}},
		"setns":            {unix.EPERM, []any{unix.SYS_SETNS, bad}},
		"mount":            {unix.EPERM, []any{unix.SYS_MOUNT, 0}},
		"bpf":              {unix.EPERM, []any{unix.SYS_BPF, bad}},
		"userfaultfd":      {unix.EPERM, []any{unix.SYS_USERFAULTFD, 1}},
		"TIOCSTI":          {unix.EPERM, []any{unix.SYS_IOCTL, bad, unix.TIOCSTI}},
		"TIOCSTI, widened": {unix.EPERM, []any{unix.SYS_IOCTL, bad, 1<<32 | unix.TIOCSTI}},
		"vsock":            {unix.EAFNOSUPPORT, []any{unix.SYS_SOCKET, unix.AF_VSOCK, unix.SOCK_STREAM}},
		"packet socket":    {unix.EAFNOSUPPORT, []any{unix.SYS_SOCKET, unix.AF_PACKET, unix.SOCK_RAW}},
		"MPTCP":            {unix.EPROTONOSUPPORT, []any{unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP}},
		"fsconfig":         {unix.EPERM, []any{unix.SYS_FSCONFIG, bad}},
		"raw socket":       {unix.EPERM, []any{unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_TCP}},
	}
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{})
		for name, door := range doors {
			if got := j.try(append([]any{"call"}, door.call...)...); got != "error: "+door.errno.Error() {
				t.Errorf("%s: %s, want %v", name, got, door.errno)
			}
		}
		j.failsWith(unix.ENOSYS.Error(), "ia32")
		j.failsWith(unix.EPERM.Error(), "nest")
		j.gives("true", "session")
		status := j.can("read", "/proc/self/status")
		want := []string{"NoNewPrivs:\t1", "CapPrm:\t0000000000000000", "Seccomp:\t2", "TracerPid:\t0"}
		if !wall.Features().SharesUser || os.Geteuid() == 0 { // an ordinary user cannot empty this set, or gain from it
			want = append(want, "CapBnd:\t0000000000000000")
		}
		for _, line := range want {
			if !strings.Contains(status, line) {
				t.Errorf("its status lacks %q", line)
			}
		}
	})
}

func TestNestedAllowsABrowsersNamespaces(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j := start(t, wall, sandbox.Spec{Nested: true})
		docker := wall.Features().EngineImages && filepath.Base(os.Getenv(container.EngineVariable)) == "docker"
		if !wall.Features().SharesUser && !docker {
			j.can("nest")
		} else if j.cannot("nest"); !j.warns("browser") {
			t.Errorf("its protection is %+v", j.Protection())
		}
		j.can("write", "/dev/shm/frame", "x")
		// Under rules, it maps its own id as Chromium does. The kernel lets no one map root's.
		if spec := ruledSpec(folder(t)); !wall.Features().SharesUser && !wall.Features().EngineImages && os.Geteuid() != 0 {
			spec.Nested = true
			start(t, wall, spec).can("run", "unshare", "--map-current-user", "true")
		}
		j.failsWith(unix.EPERM.Error(), "call", unix.SYS_MOUNT, 0)
	})
}

func TestNeverRunsAsRoot(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		mark := rand.Text()
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{{Source: folder(t), Mode: sandbox.Scratch}}})
		if wall.Features().SharesUser && os.Geteuid() == 0 {
			if !j.warns("root's uid") {
				t.Errorf("its protection is %+v", j.Protection())
			}
			return
		}
		j.can("spawn", 1, "sleep", mark)
		eventually(t, "it runs", func() bool { return running(mark) == 1 })
		paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range paths {
			line, _ := os.ReadFile(path)
			if info, err := os.Stat(path); err == nil && strings.Contains(string(line), mark) {
				if owner := info.Sys().(*syscall.Stat_t); owner.Uid == 0 || owner.Gid == 0 {
					t.Errorf("outside, it runs as %d:%d", owner.Uid, owner.Gid)
				}
			}
		}
	})
}

func TestOnlyAllowedHostsAreForwarded(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		allowed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("from outside")) }))
		defer allowed.Close()
		j := start(t, wall, sandbox.Spec{Network: gateway.Config{Mode: gateway.AllowList, Allow: []string{allowed.Listener.Addr().String()}}})
		j.gives("from outside", "get", allowed.URL)
		j.cannot("get", "http://"+trap(t, "tcp", "127.0.0.1:0"))
		j.cannot("get", "http://other.invalid/")
		if len(j.seen(evidence.EventDenied)) == 0 {
			t.Error("no refusal was reported")
		}
		for _, hosts := range []gateway.Hosts{{}, {ByCall: []string{allowed.Listener.Addr().String()}}} {
			if err := j.SetHosts(hosts); err != nil {
				t.Fatal(err)
			}
			j.cannot("get", allowed.URL)
		}
		if err := j.SetHosts(gateway.Hosts{Allow: []string{allowed.Listener.Addr().String()}}); err != nil {
			t.Fatal(err)
		}
		j.gives("from outside", "get", allowed.URL)
		if ports, err := j.Listening(); len(ports) > 0 || err != nil {
			t.Errorf("it is said to listen on %v, %v", ports, err)
		}
		if p := j.Protection(); p.Watched || p.Wall != wall.Name() || !wall.Features().EngineImages && p.Image != "" {
			t.Errorf("its protection is %+v", p)
		}
	})
}
