package builtin

import (
	"context"
	"os/exec"
	"syscall"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/native"
)

// New returns the wall.
func New() (sandbox.Wall, error) {
	native.WarmUp()
	return wall{native.Wall{Name: Name, InitMounts: true, Command: command}}, nil
}

type wall struct{ native native.Wall }

func (wall) Name() string { return Name }

func (wall) Features() sandbox.Features { return native.Features() }

func (w wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	return w.native.Start(ctx, spec)
}

func command(setup native.Setup) (*exec.Cmd, error) {
	attr := initcmd.InNamespaces()
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: setup.Inside.UID, HostID: setup.Host.UID, Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: setup.Inside.GID, HostID: setup.Host.GID, Size: 1}}
	if setup.SwitchesUser() {
		attr.GidMappingsEnableSetgroups = true // to drop root's groups
		attr.Credential = &syscall.Credential{Uid: uint32(setup.Inside.UID), Gid: uint32(setup.Inside.GID)}
	}
	return &exec.Cmd{Path: native.Self, Args: []string{"belljar", initcmd.Argument}, SysProcAttr: attr}, nil
}
