package acquire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/npm"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

// BuildTime is how long a build from source may take.
const BuildTime = 15 * time.Minute

// buildLimits leave room for a compiler.
var buildLimits = sandbox.Limits{Memory: 4 << 30, Disk: 8 << 30, FileSize: 2 << 30, OpenFiles: 16384, Processes: 1024}

// StepRunner runs one of a plan's steps. The spec holds the command, its folder,
// and the plan's mounts and variables; connections fail, because a script would
// save the sinkhole's reply as its download. A *sandbox.Failure does not end the
// install: most scripts that fail only download something optional.
type StepRunner func(index int, spec sandbox.Spec) error

// installer runs a plan's steps on copies, so that the cached tree stays as it was downloaded.
type installer struct {
	*draft
	build   sourceBuild      // nil except for a project
	failure *sandbox.Failure // of the first build step that failed
}

// sourceBuild is a project that the steps build.
type sourceBuild interface {
	copyTo(dir string) error
	digest() (string, error)
	// findCommand sets the plan's command, given the built copy on this machine.
	findCommand(built string, failure *sandbox.Failure) error
}

// BuildsSource reports whether Install builds a project from its source.
func (p *Plan) BuildsSource() bool { return p.installer != nil && p.installer.build != nil }

// Install calls run for each step, on a copy of the step's package, and then mounts those copies in
// place of the cached ones. They last until cleanup, which is never nil, is called.
func (p *Plan) Install(run StepRunner) (cleanup func(), err error) {
	if p.installer == nil || !p.installer.hasWork() {
		return func() {}, nil
	}
	scratch, err := fetch.NewScratch()
	if err != nil {
		return func() {}, err
	}
	if err := p.installer.installInto(scratch.Dir, run); err != nil {
		return scratch.Remove, err
	}
	return scratch.Remove, p.installer.useCopies(scratch.Dir)
}

func (p *installer) hasWork() bool { return p.build != nil || len(p.Steps) > 0 }

func (p *installer) useCopies(dir string) error {
	copies := p.copies(dir, sandbox.ReadOnly)
	p.Mounts = append(p.Mounts, copies...)
	if p.build != nil {
		return p.build.findCommand(copies[0].Source, p.failure)
	}
	return nil
}

// installOnce is Install for `run`: the copies are kept beside the tree.
func (p *installer) installOnce(ctx context.Context, wall sandbox.Wall) error {
	kept := p.tree.InstalledDir()
	if p.build == nil {
		// A package's wheels were built when it was downloaded.
		p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s fetch.Step) bool { return s.Hook == fetch.Build })
	} else {
		// Not the pin's digest, which leaves data out: the server must not read a file as it once was.
		digest, err := p.build.digest()
		if err != nil {
			return fmt.Errorf("cannot read the server's folder: %w", err)
		}
		kept = p.tree.BuiltDir(digest)
		defer p.tree.UseBuilt(kept)
	}
	defer func() { p.Steps = nil }()
	if !p.hasWork() || fileio.IsDir(kept) {
		return p.useCopies(kept)
	}
	scratch, err := fetch.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Remove()
	err = p.installInto(scratch.Dir, func(_ int, spec sandbox.Spec) error {
		spec.Home, spec.Env = "/home/install", append(spec.Env, "HOME=/home/install")
		spec.Limits.Wall = BuildTime
		_, err := sandbox.Run(ctx, wall, spec)
		return err
	})
	if err == nil && p.build != nil {
		err = p.build.findCommand(p.copies(scratch.Dir, sandbox.ReadOnly)[0].Source, p.failure)
	}
	if err == nil {
		err = scratch.Keep(kept)
	}
	if err != nil {
		return err
	}
	return p.useCopies(kept)
}

// copies returns a mount for each folder that a step may write, outermost only.
// A project's whole source is one, and comes first.
func (p *installer) copies(dir string, mode sandbox.MountMode) []sandbox.Mount {
	var folders []string
	if p.build != nil {
		folders = []string{fetch.Source}
	}
	for _, step := range p.Steps {
		folders = append(folders, step.Dir)
	}
	var mounts []sandbox.Mount
	for i, folder := range folders {
		covers := func(other string) bool { return other != folder && paths.Within(folder, other) }
		if slices.Index(folders, folder) == i && !slices.ContainsFunc(folders, covers) {
			mounts = append(mounts, sandbox.Mount{
				Source: filepath.Join(dir, fmt.Sprint(i)), Target: path.Join(fetch.Inside, folder), Mode: mode,
			})
		}
	}
	return mounts
}

func (p *installer) installInto(dir string, run StepRunner) error {
	writable := p.copies(dir, sandbox.Scratch)
	for _, m := range writable {
		original := filepath.Join(p.tree.Dir, strings.TrimPrefix(m.Target, fetch.Inside))
		if err := os.CopyFS(m.Source, os.DirFS(original)); err != nil {
			return fmt.Errorf("cannot copy a package for its install script: %w", err)
		}
	}
	if p.build != nil {
		if err := p.build.copyTo(writable[0].Source); err != nil {
			return err
		}
	}
	for i, step := range p.Steps {
		inside := path.Join(fetch.Inside, step.Dir)
		env, search := npm.ScriptEnv(inside, p.tree.Runtime, p.bins)
		err := run(i, sandbox.Spec{
			Command: []string{"sh", "-c", step.Command},
			Dir:     inside,
			Env:     slices.Concat(env, []string{"PATH=" + p.tools.Path(search...)}, step.Env),
			Mounts:  slices.Concat(p.Mounts, writable),
			Network: gateway.Config{Failing: true},
			Limits:  buildLimits,
		})
		if failure, failed := errors.AsType[*sandbox.Failure](err); !failed && err != nil {
			return err
		} else if failed && step.Hook == fetch.Build && p.failure == nil {
			p.failure = failure
		}
	}
	return nil
}
