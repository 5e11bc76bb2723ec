// Package walls chooses a wall. Importing it is all that a binary, or a test
// binary, needs to act as a sandbox's init.
package walls

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/builtin"
	"belljar/internal/sandbox/bwrap"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/landlock"
)

// Auto is the name that leaves the choice to belljar.
const Auto = "auto"

// known is the one list of process walls, in order of preference. The --sandbox
// flag, doctor and the conformance suite all read it. Builtin and bubblewrap build the same
// sandbox, but bubblewrap reads the whole table of mounts again for each one that it makes.
var known = []struct {
	name string
	find func() (sandbox.Wall, error)
}{
	{builtin.Name, builtin.New},
	{bwrap.Name, bwrap.New},
	{container.Name, container.New},
	{landlock.Name, landlock.New},
}

// Names returns the process walls, in order of preference.
func Names() []string {
	var names []string
	for _, k := range known {
		names = append(names, k.name)
	}
	return names
}

// Choices returns what a user may ask for: Auto, then the walls.
func Choices() []string { return append([]string{Auto}, Names()...) }

// Choose returns the wall of that name; for "" or Auto, the first that works.
// It tries none of them, so Start may yet fail with a *sandbox.UnavailableError.
func Choose(_ context.Context, name string) (sandbox.Wall, error) {
	if name == "" || name == Auto {
		return chooseAuto()
	}
	for _, k := range known {
		if k.name == name {
			return k.find()
		}
	}
	return nil, fmt.Errorf("there is no wall named %q; choose from %s", name, strings.Join(Choices(), ", "))
}

// auto tries each wall in turn, from the one that last worked.
type auto struct {
	first atomic.Pointer[choice]
}

// choice is a wall that was found, and its index in known.
type choice struct {
	sandbox.Wall
	index int
}

func chooseAuto() (sandbox.Wall, error) {
	var failures []error
	for i, k := range known {
		wall, err := k.find()
		if err == nil {
			a := &auto{}
			a.first.Store(&choice{wall, i})
			return a, nil
		}
		failures = append(failures, err)
	}
	return nil, noWall(failures)
}

// Name and Features are those of the wall that last started; ask them after Start.
func (a *auto) Name() string               { return a.first.Load().Name() }
func (a *auto) Features() sandbox.Features { return a.first.Load().Features() }

func (a *auto) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	var failures []error
	first := a.first.Load()
	for n := range known {
		i := (first.index + n) % len(known)
		wall, err := first.Wall, error(nil)
		if n > 0 {
			wall, err = known[i].find()
		}
		if err == nil {
			var process sandbox.Process
			if process, err = wall.Start(ctx, spec); err == nil {
				// An image rules out walls that may well work, so its choice is not remembered.
				if spec.Image == "" {
					a.first.Store(&choice{wall, i})
				}
				return process, nil
			}
		}
		if _, unavailable := errors.AsType[*sandbox.UnavailableError](err); !unavailable {
			return nil, err
		}
		failures = append(failures, err)
	}
	return nil, noWall(failures)
}

func noWall(failures []error) error {
	return fmt.Errorf("no sandbox works here, so nothing was run; see 'belljar doctor'\n%w", errors.Join(failures...))
}
