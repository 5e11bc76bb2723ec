package bwrap

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/loader"
	"belljar/internal/sandbox/native"
)

// New returns the wall, if bubblewrap is installed.
func New() (sandbox.Wall, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, &sandbox.UnavailableError{Wall: Name, Cause: "bwrap is not in PATH", Remedy: "install the bubblewrap package, or use --sandbox builtin"}
	}
	return wall{path}, nil
}

type wall struct{ path string }

func (wall) Name() string { return Name }

func (wall) Features() sandbox.Features { return native.Features() }

func (w wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	return native.Wall{Name: Name, Command: w.command}.Start(ctx, spec)
}

// invocation collects bubblewrap's options and the descriptors that they name.
type invocation struct {
	options []string
	files   []*os.File
	err     error
}

func (v *invocation) add(options ...string) { v.options = append(v.options, options...) }

// pass returns the number under which bubblewrap will find a file.
func (v *invocation) pass(file *os.File, err error) string {
	const first = 5 // after the control socket and native.Self
	if err != nil {
		v.err = err
		return ""
	}
	v.files = append(v.files, file)
	return strconv.Itoa(first + len(v.files) - 1)
}

func (w wall) command(setup native.Setup) (*exec.Cmd, error) {
	v := &invocation{options: []string{
		"--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--uid", strconv.Itoa(setup.Inside.UID), "--gid", strconv.Itoa(setup.Inside.GID),
		// For init alone, which drops them before the command starts.
		"--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_NET_ADMIN", "--cap-add", "CAP_NET_RAW", "--cap-add", "CAP_SETPCAP",
		"--hostname", setup.Hostname, "--as-pid-1", "--die-with-parent", "--new-session", "--chdir", "/",
	}}
	for _, step := range setup.Layout.Steps {
		v.step(step)
	}
	var libraries []string
	if setup.Image {
		for _, library := range loader.Libraries() {
			libraries = append(libraries, "/proc/self/fd/"+v.pass(os.Open(library)))
		}
	}
	self := loader.Command(libraries, native.Self)
	cmd := &exec.Cmd{Path: w.path, SysProcAttr: &syscall.SysProcAttr{}}
	if setup.SwitchesUser() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(setup.Host.UID), Gid: uint32(setup.Host.GID)}
		if !strings.HasPrefix(w.path, "/usr/") {
			cmd.Path = "/proc/self/fd/" + v.pass(os.Open(w.path)) // it may lie in root's home
		}
	}
	// From a file, so that this machine's paths do not show in /proc.
	options := v.pass(native.MemoryFile([]byte(strings.Join(v.options, "\x00") + "\x00")))
	cmd.Args, cmd.ExtraFiles = slices.Concat([]string{"bwrap", "--args", options}, self, []string{initcmd.Argument}), v.files
	return cmd, v.err
}

func (v *invocation) step(s initproc.Step) {
	switch s.Kind {
	case initproc.Tmpfs:
		if s.Size > 0 {
			v.add("--size", strconv.FormatInt(s.Size, 10))
		}
		v.add("--tmpfs", s.Target)
	case initproc.Folder:
		v.add("--dir", s.Target)
	case initproc.Link:
		v.add("--symlink", s.Source, s.Target)
	case initproc.Bind:
		if s.Writable {
			v.add("--bind", s.Source, s.Target)
		} else {
			v.add("--ro-bind", s.Source, s.Target)
		}
	case initproc.Blank:
		v.add("--perms", "0444", "--ro-bind-data", v.pass(os.Open(os.DevNull)), s.Target)
	case initproc.Proc:
		v.add("--proc", s.Target)
	case initproc.Device:
		// Not --dev, which puts init in a second user namespace with no power over the first.
		v.add("--dev-bind", s.Source, s.Target)
	case initproc.Seal:
		v.add("--remount-ro", s.Target)
	}
}
