package native

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownthread"
	"belljar/internal/sandbox/supervisor"
)

// Self is the path by which a wall's process, and init, find belljar's binary.
// It is an inherited descriptor, so the binary may lie in any folder.
const Self = "/proc/self/fd/4"

// Wall holds what differs between the native walls.
type Wall struct {
	Name       string
	InitMounts bool
	// Command returns the process that starts init. Its ExtraFiles follow the
	// control socket and Self, and are closed once it has started.
	Command func(Setup) (*exec.Cmd, error)
}

// Features returns what every native wall can do.
func Features() sandbox.Features {
	return sandbox.Features{Network: true, Restrict: true, FileRules: broker.Usable() == nil}
}

// WarmUp prepares, in the background, what the first sandbox would wait for.
func WarmUp() {
	go func() {
		if os.Geteuid() == 0 && hasAdminCapabilities() {
			_, _ = idmapOf(layout.User{}) // nearly each stage has a folder of root's
		}
		initproc.WarmUp()
	}()
}

// Setup is what a wall builds from.
type Setup struct {
	Layout       *layout.Layout // nil where init makes the mounts
	Hostname     string
	Image        bool        // the root is not this machine's
	Inside, Host layout.User // who the command is, seen from each side
}

// SwitchesUser reports whether belljar is root, and the command is to run as an unprivileged user.
func (s Setup) SwitchesUser() bool { return s.Host.UID != os.Geteuid() }

// Start builds spec on the wall.
func (w Wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	if spec.Image != "" && spec.Root == "" {
		return nil, sandbox.NoEngineImages(w.Name)
	}
	spec, err := spec.Complete()
	if err != nil {
		return nil, err
	}
	spec.Mounts = slices.Concat(spec.Mounts, layout.SocketMasks(spec.Mounts))
	return supervisor.Start(ctx, w.Name, spec, w.launch)
}

// launch starts the wall from a thread that lives exactly as long as it does:
// "die with the parent" means the parent thread, and root's staging mounts
// belong to that thread alone.
func (w Wall) launch(spec sandbox.Spec, control *os.File) (launch *supervisor.Launch, err error) {
	if w.InitMounts {
		if launch = w.adoptEarly(spec); launch != nil {
			return launch, nil
		}
	}
	spawned := make(chan struct{})
	ownthread.Go(func() {
		var wait func()
		launch, wait, err = w.spawn(spec, control)
		if close(spawned); wait != nil {
			wait()
		}
	})
	<-spawned
	return launch, err
}

func (w Wall) spawn(spec sandbox.Spec, control *os.File) (_ *supervisor.Launch, wait func(), err error) {
	st, err := newStage(w.Name, spec)
	if err != nil {
		return nil, nil, err
	}
	defer st.self.Close()
	setup := st.setup()
	if !w.InitMounts {
		setup.Layout, err = st.layOut()
	}
	var process *started
	if err == nil {
		process, err = w.run(setup, control, st)
	}
	if err != nil {
		st.restore()
		return nil, nil, err
	}
	// Init is told its mounts in a message, so they are worked out while it starts.
	if w.InitMounts {
		if setup.Layout, err = st.layOut(); err != nil {
			process.kill()
			process.wait()
			return nil, nil, err
		}
	}
	return process.launch(setup.Layout), process.wait, nil
}

// run starts the wall's process.
func (w Wall) run(setup Setup, control *os.File, st *stage) (*started, error) {
	cmd, err := w.Command(setup)
	if err != nil {
		return nil, err
	}
	for _, file := range cmd.ExtraFiles {
		defer file.Close()
	}
	output, err := MemoryFile(nil)
	if err != nil {
		return nil, err
	}
	cmd.Env, cmd.Dir, cmd.Stderr = initcmd.Env(), "/", output
	cmd.ExtraFiles = append([]*os.File{control, st.self}, cmd.ExtraFiles...)
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	if st.helperJob != nil {
		cmd, err = st.throughHelper(cmd)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		output.Close()
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errno
		}
		return nil, Explain(w.Name, "creating its namespaces: "+err.Error())
	}
	reap := func() *os.ProcessState {
		_ = cmd.Wait()
		return cmd.ProcessState
	}
	return &started{wall: w, stage: st, process: cmd.Process, reap: reap, output: output, ended: make(chan struct{})}, nil
}

// MemoryFile returns a nameless file that holds data, ready to be read.
func MemoryFile(data []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("belljar", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "memory")
	if _, err := file.WriteAt(data, 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
