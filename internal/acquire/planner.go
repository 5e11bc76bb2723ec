package acquire

import (
	"context"
	"path/filepath"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// A planner fills in the plan for one kind of target. Each is in a kind_*.go file.
type planner interface {
	// locate gets the target's own code onto disk, and sets Artifact.
	locate(ctx context.Context) error
	// complete downloads the rest, and sets the command, its variables and its mounts.
	complete(ctx context.Context, wall sandbox.Wall) error
}

// chooser is the target.Visitor that picks a planner. Its methods are beside the planners.
type chooser struct {
	draft  *draft
	chosen planner
}

// plannerFor returns nil for a kind of target that cannot be started.
func plannerFor(d *draft) planner {
	c := chooser{draft: d}
	d.target.Accept(&c)
	return c.chosen
}

// draft is a plan in the making, with the state that every planner needs.
type draft struct {
	*Plan
	target target.Target
	opts   Options
	tools  toolchain.Set
	bins   []string // folders that come first on PATH
	python string   // the versions that a script's header asks for

	// These are set by configure.
	manager       fetch.Manager
	ecosystemName evidence.Ecosystem
}

func (p *draft) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	abs, _ := filepath.Abs(filepath.Join(p.target.Dir, path))
	return abs
}

// useTree mounts the downloaded tree and its runtime, and takes over its steps. build is nil except for a project.
func (p *draft) useTree(build sourceBuild) error {
	p.installer = &installer{draft: p, build: build}
	if err := p.tools.Add(p.tree.Runtime); err != nil {
		return err
	}
	p.Mounts = append(p.Mounts, sandbox.Mount{Source: p.tree.Dir, Target: fetch.Inside})
	p.Code = append(p.Code, fetch.Inside)
	p.describeTree()
	p.Env, p.Caveats = append(p.Env, p.tree.Env...), append(p.Caveats, p.tree.Caveats...)
	return nil
}

// describeTree puts what is installed into the artifact, and takes over its steps.
func (p *draft) describeTree() {
	p.Artifact.Dependencies, p.Artifact.Tree, p.Artifact.Scripts = p.tree.Dependencies, p.tree.Resolved, nil
	for _, step := range p.tree.Steps {
		p.Artifact.Scripts = append(p.Artifact.Scripts, step.InstallScript)
	}
	if p.Steps = p.tree.Steps; p.tree.SkipSteps {
		p.Steps = nil
	}
}

// finish completes the plan of a target that uses this machine's runtimes.
func (p *draft) finish(ctx context.Context, wall sandbox.Wall) error {
	p.Env = append(p.Env, "PATH="+p.tools.Path(p.bins...), "PYTHONDONTWRITEBYTECODE=1")
	p.mountRoot()
	p.Mounts = append(p.tools.Mounts(), p.Mounts...)
	if err := refuseCredentials(p.Mounts); err != nil {
		return err
	}
	if p.moveRoot(); p.opts.ForRun && p.tree != nil {
		p.tree.Hold()
		return p.installer.installOnce(ctx, wall)
	}
	return nil
}
