package container

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownership"
	"belljar/internal/sandbox/supervisor"
)

// launch finishes what the engine has built, and starts init beside the supervisor.
func (o *runConfig) launch(spec sandbox.Spec, control *os.File) (*supervisor.Launch, error) {
	o.matchMountOwner(spec)
	if err := o.populate(); err != nil {
		return nil, fmt.Errorf("preparing the container: %w", err)
	}
	cmd := exec.Command(o.Self[0], append(o.Self[1:], initcmd.Argument)...)
	cmd.Env, cmd.Stderr, cmd.ExtraFiles = []string{"GOMAXPROCS=1"}, os.Stderr, []*os.File{control}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
		killAll()
	}()
	return &supervisor.Launch{
		Layout: o.Layout, InContainer: true, HostUID: o.User.UID, HostGID: o.User.GID, Caveats: o.Caveats,
		Ended:   ended,
		Kill:    func() { _ = cmd.Process.Kill() },
		Explain: func(words string) error { return unavailable(cmp.Or(words, "init ended at once"), "") },
	}, nil
}

// matchMountOwner makes the command root where the engine shows the caller as root,
// as rootless Docker does: no other user could use the caller's folders.
func (o *runConfig) matchMountOwner(spec sandbox.Spec) {
	for _, m := range spec.Mounts {
		var stat unix.Stat_t
		ours := m.Mode == sandbox.Scratch || m.Mode == sandbox.Writable
		if ours && unix.Stat(m.Source, &stat) == nil && stat.Uid == 0 && stat.Mode&0o002 == 0 {
			o.User = layout.User{}
		}
	}
	if o.User.UID == 0 {
		o.Caveats = append(o.Caveats,
			"it runs under the container's root uid, with no capabilities, to be able to use the granted folders")
	}
}

// populate creates the files for the command's user, then makes the copies, which stay root's.
func (o *runConfig) populate() error {
	unix.Umask(0o022)
	for _, f := range o.Layout.Files {
		if !f.Mode.IsDir() {
			_ = os.MkdirAll(path.Dir(f.Path), 0o755)
			_ = os.Remove(f.Path) // the image's own
		}
		if err := f.Create(); err != nil {
			return err
		}
	}
	o.Layout.Files = nil
	for _, dir := range o.Layout.Storage {
		if dir != "/etc" && dir != "/dev/shm" {
			if err := o.chownTmpfs(dir); err != nil {
				return err
			}
		}
	}
	o.Layout.Writable = slices.DeleteFunc(o.Layout.Writable, func(dir string) bool {
		_, err := os.Lstat(dir)
		return err != nil
	})
	var copied int64
	for _, c := range o.Copies {
		if err := ownership.Copy(c.From, c.To, &copied); err != nil {
			return fmt.Errorf("cannot make %s accessible to an unprivileged user: %w", c.To, err)
		}
	}
	return nil
}

// chownTmpfs changes the owner of all that is in one tmpfs, and of nothing mounted in it.
func (o *runConfig) chownTmpfs(dir string) error {
	var top syscall.Stat_t
	if err := syscall.Stat(dir, &top); err != nil {
		return err
	}
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Sys().(*syscall.Stat_t).Dev == top.Dev:
			return os.Lchown(path, o.User.UID, o.User.GID)
		case info.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

// killAll ends and reaps every other process of the container.
func killAll() {
	for {
		_ = unix.Kill(-1, unix.SIGKILL)
		if _, err := unix.Wait4(-1, nil, unix.WALL, nil); errors.Is(err, unix.ECHILD) {
			return
		}
	}
}
