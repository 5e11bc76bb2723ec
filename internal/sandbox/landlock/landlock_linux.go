package landlock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/lineage"
	"belljar/internal/sandbox/native"
	"belljar/internal/sandbox/supervisor"
	"belljar/internal/sandbox/view"
)

// New returns the wall.
func New() (sandbox.Wall, error) {
	if err := usable(); err != nil {
		return nil, err
	}
	return wall{}, nil
}

type wall struct{}

func (wall) Name() string { return Name }

func (wall) Features() sandbox.Features {
	return sandbox.Features{Network: true, FileRules: true, SharesUser: true}
}

func (wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	if spec.Image != "" || spec.Root != "" {
		// The kernel would load an image's programs with this machine's loader.
		return nil, &sandbox.UnavailableError{Wall: Name, Cause: "it cannot run an image", Remedy: "use --sandbox container"}
	}
	if len(spec.Decoys) > 0 && takesHandlesForOpens() {
		return nil, &sandbox.UnavailableError{
			Wall: Name, Cause: "this kernel would report a look at a decoy as a read",
			Remedy: "install its updates of July 2024 or later, or Linux 6.10",
		}
	}
	spec, err := spec.Complete()
	if err != nil {
		return nil, err
	}
	var caveats []string
	if os.Geteuid() == 0 {
		caveats = append(caveats, "it runs under root's uid, with no capabilities")
	}
	if spec.Nested {
		spec.Nested = false
		caveats = append(caveats, "a browser cannot build its own sandbox behind this wall, and starts only without it")
	}
	return supervisor.Start(ctx, Name, spec, func(spec sandbox.Spec, control *os.File) (*supervisor.Launch, error) {
		l, err := launch(spec, control)
		if err == nil {
			l.Caveats = caveats
		}
		return l, err
	})
}

func launch(spec sandbox.Spec, control *os.File) (*supervisor.Launch, error) {
	l, err := layout.New(spec, layout.User{UID: os.Geteuid(), GID: os.Getegid()})
	if err != nil {
		return nil, err
	}
	v := &view.Plan{Hostname: spec.Network.Host(), Mark: lineage.New(), Pass: rand.Uint64()}
	if v.Storage, err = newStorage(spec.Limits.Disk); err != nil {
		return nil, &sandbox.UnavailableError{
			Wall: Name, Cause: err.Error(), Remedy: "set TMPDIR to a folder that you can write to",
		}
	}
	var started *supervisor.Launch
	if v.Mounts, l.Files, err = translate(l, v.Storage); err == nil {
		started, err = startInit(v, control)
	}
	if err != nil {
		return nil, errors.Join(err, view.Remove(v.Storage))
	}
	started.Layout = l
	return started, nil
}

// startInit starts an init that outlives belljar, so that it can end the tree.
func startInit(v *view.Plan, control *os.File) (*supervisor.Launch, error) {
	output, err := native.MemoryFile(nil)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"belljar", initcmd.Argument}, Env: []string{"GOMAXPROCS=2"},
		Dir: "/", Stderr: output, ExtraFiles: []*os.File{control}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		output.Close()
		return nil, &sandbox.UnavailableError{
			Wall: Name, Cause: fmt.Sprint("belljar cannot start itself: ", err), Remedy: "mount /proc",
		}
	}
	var stderr []byte
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer output.Close()
		if cmd.Wait() != nil {
			v.Mark.End() // init could not
		}
		stderr, _ = io.ReadAll(io.NewSectionReader(output, 0, 400))
	}()
	return &supervisor.Launch{
		View: v, HostUID: os.Geteuid(), Ended: ended, Kill: func() { _ = cmd.Process.Kill() },
		Explain: func(message string) error {
			words := strings.Fields(message + " " + string(stderr))
			if len(words) == 0 {
				words = []string{"it ended with", cmd.ProcessState.String()}
			}
			return &sandbox.UnavailableError{Wall: Name, Cause: strings.Join(words, " ")}
		},
	}, nil
}
