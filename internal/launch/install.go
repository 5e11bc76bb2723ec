package launch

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

	"belljar/internal/fetch"
	"belljar/internal/gateway"
	"belljar/internal/paths"
	"belljar/internal/sandbox"
	"belljar/internal/toolchain"
)

// StepRunner runs one of a plan's steps. The spec holds the command, its folder,
// and the plan's mounts and variables; connections fail, since a sinkhole's
// answer would be saved as the download.
type StepRunner func(index int, spec sandbox.Spec) error

// Install has run do each step on a copy of its package, and then shows those
// copies in place of the cached ones. They last until cleanup is called.
func (p *Plan) Install(run StepRunner) (cleanup func(), err error) {
	if len(p.Steps) == 0 {
		return func() {}, nil
	}
	scratch, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	if err := p.installInto(scratch.Dir, run); err != nil {
		scratch.Remove()
		return nil, err
	}
	p.Mounts = append(p.Mounts, p.copies(scratch.Dir, sandbox.ReadOnly)...)
	return scratch.Remove, nil
}

// installOnce is Install for `run`: the copies are kept beside the tree.
func (p *Plan) installOnce(ctx context.Context) error {
	p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s fetch.Step) bool { return s.Hook == "build" })
	kept := filepath.Join(filepath.Dir(p.tree.Dir), "installed")
	if len(p.Steps) > 0 && !paths.IsDir(kept) {
		scratch, err := fetch.NewScratch()
		if err != nil {
			return err
		}
		defer scratch.Remove()
		err = p.installInto(scratch.Dir, func(_ int, spec sandbox.Spec) error {
			spec.Home, spec.Env = "/home/install", append(spec.Env, "HOME=/home/install")
			spec.Limits = sandbox.Limits{Memory: 4 << 30, Disk: 4 << 30, Processes: 1024, Wall: 10 * time.Minute}
			_, err := sandbox.Run(ctx, p.opts.Wall, spec)
			if _, failed := errors.AsType[*sandbox.Failure](err); failed {
				return nil // most only download something optional, and the server runs without
			}
			return err
		})
		if err == nil {
			err = scratch.Keep(kept)
		}
		if err != nil {
			return err
		}
	}
	p.Mounts = append(p.Mounts, p.copies(kept, sandbox.ReadOnly)...)
	p.Steps = nil
	return nil
}

// copies returns a mount for each folder that a step may write, outermost only.
func (p *Plan) copies(dir string, mode sandbox.MountMode) []sandbox.Mount {
	var mounts []sandbox.Mount
	for i, step := range p.Steps {
		covered := func(other fetch.Step) bool { return other.Dir != step.Dir && paths.Within(step.Dir, other.Dir) }
		first := slices.IndexFunc(p.Steps, func(other fetch.Step) bool { return other.Dir == step.Dir })
		if first == i && !slices.ContainsFunc(p.Steps, covered) {
			mounts = append(mounts, sandbox.Mount{Source: filepath.Join(dir, fmt.Sprint(i)), Target: path.Join(fetch.Inside, step.Dir), Mode: mode})
		}
	}
	return mounts
}

func (p *Plan) installInto(dir string, run StepRunner) error {
	writable := p.copies(dir, sandbox.Scratch)
	for _, m := range writable {
		original := filepath.Join(p.tree.Dir, strings.TrimPrefix(m.Target, fetch.Inside))
		if err := os.CopyFS(m.Source, os.DirFS(original)); err != nil {
			return fmt.Errorf("cannot copy a package for its install script: %w", err)
		}
	}
	for i, step := range p.Steps {
		inside := path.Join(fetch.Inside, step.Dir)
		err := run(i, sandbox.Spec{
			Command: []string{"sh", "-c", step.Command},
			Dir:     inside,
			Env:     slices.Concat(p.scriptEnv(inside), step.Env),
			Mounts:  slices.Concat(p.Mounts, writable),
			Network: gateway.Config{Failing: true},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scriptEnv is what npm gives a script: its neighbours' programs, node-gyp, and
// the runtime's own headers, which node-gyp would otherwise download.
func (p *Plan) scriptEnv(dir string) []string {
	bins := append([]string{path.Join(dir, "node_modules", ".bin")}, p.bins...)
	node := paths.Real(p.tree.Runtime)
	env := []string{"INIT_CWD=" + fetch.Inside, "npm_node_execpath=" + node, "npm_config_nodedir=" + filepath.Dir(filepath.Dir(node))}
	if npm, err := toolchain.Find("npm"); err == nil {
		root := filepath.Dir(filepath.Dir(paths.Real(npm)))
		bins = append(bins, filepath.Join(root, "node_modules/@npmcli/run-script/lib/node-gyp-bin"))
		env = append(env, "npm_config_node_gyp="+filepath.Join(root, "node_modules/node-gyp/bin/node-gyp.js"))
	}
	return append(env, "PATH="+p.tools.Path(bins...))
}
