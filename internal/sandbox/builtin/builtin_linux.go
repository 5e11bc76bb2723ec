package builtin

import (
	"context"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/native"
)

// New returns the wall.
func New() (sandbox.Wall, error) {
	return wall{native.Wall{Name: Name, InitMounts: true, Command: command}}, nil
}

type wall struct{ native native.Wall }

func (wall) Name() string { return Name }

func (wall) Features() sandbox.Features { return native.Features() }

func (w wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	return w.native.Start(ctx, spec)
}

// HeadStart implements sandbox.HeadStarter.
func (w wall) HeadStart(likely sandbox.Spec) (sandbox.Wall, func()) {
	early, giveUp := w.native.HeadStart(likely)
	return wall{early}, giveUp
}

func command(setup native.Setup) (*exec.Cmd, error) {
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: setup.Inside.UID, HostID: setup.Host.UID, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: setup.Inside.GID, HostID: setup.Host.GID, Size: 1}},
		// What init needs to build the sandbox; exec would otherwise take them away.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_SETPCAP},
	}
	if setup.SwitchesUser() {
		attr.GidMappingsEnableSetgroups = true // to drop root's groups
		attr.Credential = &syscall.Credential{Uid: uint32(setup.Inside.UID), Gid: uint32(setup.Inside.GID)}
	}
	return &exec.Cmd{Path: native.Self, Args: []string{"belljar", initproc.Argument}, SysProcAttr: attr}, nil
}
