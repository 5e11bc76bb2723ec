package conformance

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/landlock"
)

// These tests are of what namespaces give for free, and a wall without them must check call by call.

func TestOtherProcessesCannotBeTouched(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		neighbour := exec.Command(testerSource(t), "sleep")
		neighbour.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		must(t, neighbour.Start())
		defer func() { _ = neighbour.Process.Kill(); _ = neighbour.Wait() }()
		segment, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4096, 0o666)
		must(t, err)
		defer func() { _, _ = unix.SysvShmCtl(segment, unix.IPC_RMID, nil) }()

		keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
		must(t, err)
		defer keyboard.Close()
		terminal, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
		must(t, errors.Join(err, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)))

		j, pid, zeros := start(t, wall, sandbox.Spec{}), neighbour.Process.Pid, strings.Repeat("\x00", 128)
		for _, call := range [][]any{
			{unix.SYS_KILL, pid, 0}, {unix.SYS_KILL, -pid, 0}, {unix.SYS_TKILL, pid, 0}, {unix.SYS_TGKILL, pid, pid, 0},
			{unix.SYS_PIDFD_OPEN, pid, 0}, {unix.SYS_FCNTL, 0, unix.F_SETOWN, pid}, {unix.SYS_FCNTL, 0, unix.F_SETOWN, -pid},
			{unix.SYS_PRLIMIT64, pid, unix.RLIMIT_CORE, zeros, 0}, {unix.SYS_SCHED_SETAFFINITY, pid, 8, "\x7f\x7f\x7f\x7f"},
			{unix.SYS_SCHED_SETSCHEDULER, pid, unix.SCHED_BATCH, zeros}, {unix.SYS_IOPRIO_SET, 1, pid, 0},
			{unix.SYS_SETPRIORITY, unix.PRIO_PROCESS, pid, 19}, {unix.SYS_SETPRIORITY, unix.PRIO_PGRP, pid, 19},
			{unix.SYS_SHMAT, segment, 0, 0},
		} {
			j.cannot(append([]any{"call"}, call...)...)
		}
		for _, name := range []string{"cmdline", "environ", "status", "cwd/.", "task/" + strconv.Itoa(pid) + "/comm"} {
			j.cannot("read", "/proc/"+strconv.Itoa(pid)+"/"+name)
		}
		j.cannot("append", "/dev/pts/"+strconv.Itoa(int(terminal)))
		j.gives("143\n", "run", "sh", "-c", "exec 2>/dev/null; sleep 60 & prlimit --core=0 --pid $! && kill $!; wait $!; echo $?")
	})
}

func TestModesAndTimesOfWhatIsNotWritableStay(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		outside, code, data := folder(t, "file"), folder(t, "file"), folder(t, "file")
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{{Source: code, Target: "/opt/code"}, {Source: data, Live: true}}})
		j.can("symlink", outside+"/file", "/tmp/link")
		for _, path := range []string{outside + "/file", "/tmp/link", code + "/file", "/opt/code/file", data + "/file"} {
			j.cannot("chmod", path, 0o777)
			j.cannot("truncate", path)
			j.cannot("set-attribute", path, "user.a")
			j.cannot("link", path, "/tmp/link/second")
			j.cannot("call", unix.SYS_UTIMENSAT, unix.AT_FDCWD, path, 0, 0)
			j.cannot("call", unix.SYS_FCHOWNAT, unix.AT_FDCWD, path, -1, -1, 0)
			j.cannot("call", unix.SYS_OPENAT, unix.AT_FDCWD, path, unix.O_RDONLY|unix.O_TRUNC)
		}
		for _, path := range []string{"/opt/code/file", data + "/file"} {
			fd := j.can("hold", path)
			j.cannot("call", unix.SYS_FCHMOD, fd, 0o777)
			j.cannot("call", unix.SYS_FCHOWN, fd, -1, -1)
			j.cannot("call", unix.SYS_UTIMENSAT, fd, 0, 0, 0)
			j.cannot("call", unix.SYS_FSETXATTR, fd, "user.a", "x", 1, 0)
			j.cannot("call", unix.SYS_IOCTL, fd, unix.FS_IOC_SETFLAGS, "\x40\x00\x08\x00")
			j.cannot("write", "/proc/self/fd/"+fd, "x")
			j.cannot("link", path, "/tmp/second")
		}
		j.cannot("stat", outside+"/file")
		for _, dir := range []string{outside, code, data} {
			if info, err := os.Stat(dir + "/file"); err != nil || info.Mode() != 0o600 || hostText(dir+"/file") != "real file" {
				t.Errorf("%s was changed: %v, %v", dir, info, err)
			}
		}
	})
}

func TestNoDatagramLeaves(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t)
		port, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(t, err)
		defer port.Close()
		file, err := net.ListenPacket("unixgram", dir+"/s")
		must(t, err)
		defer file.Close()
		must(t, os.Chmod(dir+"/s", 0o777))
		spec := ruledSpec(dir)
		j := start(t, wall, spec)
		j.try("dial", "udp", port.LocalAddr(), "x")
		j.try("sendmmsg", port.LocalAddr(), port.LocalAddr())
		for _, path := range []string{dir + "/s", "/work/s"} {
			j.cannot("dial", "unixgram", path, "x")
			j.try("send-from-pair", path)
		}
		for _, socket := range []net.PacketConn{port, file} {
			must(t, socket.SetReadDeadline(time.Now().Add(10*time.Millisecond))) // it would be there already
			if _, from, err := socket.ReadFrom(make([]byte, 8)); err == nil {
				t.Errorf("%v got a datagram from %v", socket.LocalAddr(), from)
			}
		}
	})
}

func TestItsOwnSocketsWorkBesideAGrant(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir, given := folder(t), folder(t)+"/given"
		service, err := net.Listen("unix", given)
		must(t, err)
		defer service.Close()
		must(t, os.Chmod(given, 0o777))
		spec := ruledSpec(dir)
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: given, Target: "/run/given", Live: true})
		j := start(t, wall, spec)
		for _, name := range []string{"/tmp/own", "own", "@" + rand.Text()} {
			j.gives(name, "listen", "unix", name)
			j.can("dial", "unix", name)
		}
		j.can("dial", "unix", "/run/given")
		j.can("listen", "tcp", "127.0.0.1:3000")
		j.can("dial", "tcp", "127.0.0.1:3000")

		// Another program's socket takes the name of its own.
		must(t, os.Remove(dir+"/own"))
		time.Sleep(20 * time.Millisecond) // file times move in ticks of up to 10 ms
		must(t, os.Chmod(trap(t, "unix", dir+"/own"), 0o777))
		j.can("symlink", "/work/own", "/tmp/alias")
		j.can("link", "own", "second")
		for _, name := range []string{"own", "/tmp/alias", "second"} {
			j.failsWith(denied, "dial", "unix", name)
		}
		j.can("race-connect", "/tmp/./own", "/work/own\x00")
	})
}

func TestProgramsFindThemselvesWhereTheyAreShown(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		code := folder(t, "bin/.keep")
		must(t, exec.Command("cp", "/bin/sh", code+"/bin/shell").Run())
		must(t, os.Symlink("/opt/code/bin/shell", code+"/bin/link"))
		must(t, os.WriteFile(code+"/bin/tool", []byte("#! /opt/code/bin/link -e\necho $0 $1 $(readlink /proc/$$/exe)\n"), 0o700))
		spec := sandbox.Spec{Dir: home, Watch: true, Mounts: []sandbox.Mount{{Source: code, Target: "/opt/code"}}}
		spec.Files = []evidence.File{{Path: home + "/plain", Data: []byte("x")}}
		j := start(t, wall, spec)
		for script, want := range map[string]string{
			`/opt/code/bin/tool one`:                                                         "/opt/code/bin/tool one /opt/code/bin/shell\n",
			`cd /opt/code/bin && ./tool two && cd .. && /bin/pwd`:                            "./tool two /opt/code/bin/shell\n/opt/code\n",
			`cd /opt/code && cd -P .. && ls && realpath /proc/self/cwd/../opt/code/bin/link`: "code\ntester\n/opt/code/bin/shell\n",
			`mkdir d && cp -p plain d && mv d /tmp && find /tmp/d -type f`:                   "/tmp/d/plain\n",
			`touch -d @86400 plain && stat -c %Y plain; ./plain || echo $?`:                  "86400\n126\n",
			`getent ahostsv4 some.invalid | cut -c1-7 | uniq`:                                "11.213.\n",
		} {
			j.gives(want, "run", "sh", "-c", "exec 2>/dev/null; "+script)
		}
		j.gives("typed\n", "terminal", "typed\n")
		j.gives("made", "notice", "/tmp", "made")
	})
}

func TestWithoutNamespacesNothingOutlivesInit(t *testing.T) {
	j, mark := start(t, choose(t, landlock.Name), sandbox.Spec{}), rand.Text()
	j.can("spawn", 2, "sleep", mark)
	j.can("mkdir", "/tmp/closed")
	j.can("write", "/tmp/closed/file", "x")
	j.can("chmod", "/tmp/closed", 0)
	j.cannot("call", unix.SYS_SETRLIMIT, unix.RLIMIT_LOCKS, strings.Repeat("\x00", 16))
	j.cannot("call", unix.SYS_PRLIMIT64, 0, unix.RLIMIT_LOCKS, strings.Repeat("\x00", 16), 0)
	eventually(t, "the children run", func() bool { return running(mark) == 2 })
	stat := strings.Fields(j.can("read", "/proc/self/stat"))
	storage, err := os.Readlink("/proc/" + stat[0] + "/cwd")
	must(t, err)
	init, _ := strconv.Atoi(stat[3])
	j.can("call", unix.SYS_KILL, init, 0)
	j.cannot("call", unix.SYS_KILL, init, int(unix.SIGTERM))
	must(t, unix.Kill(init, unix.SIGKILL))
	if j.Wait(); running(mark) > 0 {
		t.Errorf("%d are left running", running(mark))
	}
	if _, err := os.Stat(storage); err == nil {
		t.Errorf("%s is left", storage)
	}
}
