package pypi

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"belljar/internal/acquire/fetch"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// buildFrontEnd is the PyPA's tool that drives any build back end.
const buildFrontEnd = "build"

// buildPath is the Path, in a resolved tree, of the tools that build a package.
func buildPath(name string) string { return path.Join("build", name) }

// source downloads a source distribution that uv has chosen.
func (p *job) source(ctx context.Context, name, file string) (*fetch.Release, error) {
	req := fetch.Request{Ecosystem: evidence.PyPI, Name: name, Manager: p.manager}
	return fetch.Exact(ctx, req, file)
}

// build makes a wheel of a source distribution, with the network off, and
// returns its path inside. The build also becomes a step of the tree, so that
// each scan repeats it under the watcher.
func (p *job) build(
	ctx context.Context, name string, source *fetch.Release, tools []evidence.TreePackage,
) (string, error) {
	dir := path.Join("build", fmt.Sprint(len(p.tree.Steps)))
	if err := os.RemoveAll(filepath.Join(p.TreeDir, dir)); err != nil {
		return "", err
	}
	if err := os.CopyFS(filepath.Join(p.TreeDir, dir, "source"), os.DirFS(source.Code())); err != nil {
		return "", err
	}
	if err := p.install(ctx, path.Join(dir, venvDir), tools, nil); err != nil {
		return "", err
	}
	step := fetch.Step{Dir: path.Join(dir, "source"), InstallScript: evidence.InstallScript{
		Package: name, Hook: fetch.Build,
		Command: wheelCommand(path.Join(dir, venvDir), "wheel"),
	}}

	// The build writes to a copy, so it can change nothing else in the tree.
	work, err := fetch.NewScratch()
	if err != nil {
		return "", err
	}
	defer work.Remove()
	if err := os.CopyFS(work.Dir, os.DirFS(source.Code())); err != nil {
		return "", err
	}
	spec := fetch.OfflineSpec(&p.tools)
	spec.Command, spec.Dir = []string{"sh", "-c", step.Command}, path.Join(fetch.Inside, step.Dir)
	spec.Network.Failing = true
	spec.Mounts = append(spec.Mounts,
		sandbox.Mount{Source: p.TreeDir, Target: fetch.Inside},
		sandbox.Mount{Source: work.Dir, Target: spec.Dir, Mode: sandbox.Scratch})
	if _, err := sandbox.Run(ctx, p.Wall, spec); err != nil {
		return "", fmt.Errorf("%s has no wheel, and cannot be built with the network off (--static reads it "+
			"unbuilt): the build %w", source.Name, err)
	}
	wheel, err := takeWheel(work.Dir, filepath.Join(p.TreeDir, dir))
	if err != nil {
		return "", fmt.Errorf("the build of %s left no wheel: %w", source.Name, err)
	}
	p.tree.Steps = append(p.tree.Steps, step)
	return path.Join(fetch.Inside, dir, wheel), nil
}

// takeWheel copies the wheel out of a build's folder, following no link that leaves it.
func takeWheel(work, to string) (string, error) {
	root, err := os.OpenRoot(work)
	if err != nil {
		return "", err
	}
	defer root.Close()
	wheels, _ := fs.Glob(root.FS(), "wheel/*.whl")
	if len(wheels) == 0 {
		return "", fs.ErrNotExist
	}
	data, err := fetch.ReadFile(root.FS(), wheels[0])
	if err != nil {
		return "", err
	}
	name := path.Base(wheels[0])
	return name, os.WriteFile(filepath.Join(to, name), data, 0o644)
}

// wheelCommand builds the project in the working folder with the tools of a virtual environment.
func wheelCommand(venv, out string) string {
	return fmt.Sprintf("PATH=%s:$PATH python -I -m build --wheel --no-isolation --skip-dependency-check --outdir %s",
		path.Join(fetch.Inside, venv, "bin"), out)
}
