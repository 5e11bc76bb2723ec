// Package container is the wall that has Podman or Docker build the sandbox. It
// serves images, machines without user namespaces, macOS and Windows.
//
// Descriptors and process_vm_readv do not work through an engine, so the supervisor
// runs inside, as root, and the command beside it under another uid. The
// container has no network: events, streams and forwarded connections all pass
// over its standard input and output.
//
// Where this machine's own runtimes cannot be mounted, a Workshop prepares the target.
package container

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"

	"belljar/internal/sandbox"
)

// Name is the wall's name.
const Name = "container"

// The variables that steer this wall.
const (
	// EngineVariable names the engine's program, where the first of podman and docker will not do.
	EngineVariable = "BELLJAR_CONTAINER_ENGINE"
	// ImageVariable names the image that has every runtime, in place of this machine's programs and belljar's own choice.
	ImageVariable = "BELLJAR_CONTAINER_IMAGE"
	// BinaryVariable names a Linux build of belljar, on other systems.
	BinaryVariable = "BELLJAR_LINUX_BINARY"
)

// New returns the wall, if an engine is installed.
func New() (sandbox.Wall, error) {
	if caller != nil {
		return callersWall{}, nil
	}
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	return wall{program}, nil
}

// usualPlaces are where installers put an engine's client. An agent with a window seldom has them on its PATH.
var usualPlaces = map[string][]string{
	"darwin": {
		"/opt/podman/bin", "/opt/homebrew/bin", "/usr/local/bin", "/Applications/Docker.app/Contents/Resources/bin",
	},
}

func findProgram() (string, error) {
	if name := setting(EngineVariable); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", unavailable(EngineVariable+" names "+name+", which cannot be found", "unset it, or name podman or docker")
		}
		return path, nil
	}
	for _, dir := range append([]string{""}, usualPlaces[runtime.GOOS]...) {
		for _, name := range []string{"podman", "podman-remote", "docker"} {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", unavailable("neither podman nor docker is in PATH", "install one of them")
}

// Engine reports whether an engine answers, and whether it could also mount this machine's own programs.
func Engine(ctx context.Context) (answers, isLocal bool) {
	e, err := defaultEngine(ctx)
	return err == nil, err == nil && e.isLocal(ctx)
}

func unavailable(cause, remedy string) error {
	return &sandbox.UnavailableError{Wall: Name, Cause: cause, Remedy: remedy}
}

type wall struct{ program string }

func (wall) Name() string { return Name }

func (wall) Features() sandbox.Features {
	return sandbox.Features{Network: true, EngineImages: true, FileRules: hasFileRules()}
}

// Restrict fails: an engine cannot add a mount to a running container.
func (*process) Restrict(sandbox.Mount) error { return errors.ErrUnsupported }

func (*process) WaitingForInput() <-chan struct{} { return nil }

func (w wall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	spec, err := spec.Complete()
	if err != nil {
		return nil, err
	}
	engine, err := findEngine(ctx, w.program)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(ctx, engine, spec)
	if err != nil {
		return nil, err
	}
	return start(ctx, plan)
}
