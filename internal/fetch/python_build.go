package fetch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// buildFrontEnd is the PyPA's tool that drives any build back end.
const buildFrontEnd = "build"

// build makes a wheel of a source distribution, with the network off, and
// returns its path inside. The build also becomes a step of the tree, so that
// each scan repeats it under the watcher.
func (p *pythonJob) build(ctx context.Context, source *Release) (string, error) {
	dir := path.Join("build", fmt.Sprint(len(p.tree.Steps)))
	if err := os.CopyFS(filepath.Join(p.dir, dir, "source"), os.DirFS(source.Code())); err != nil {
		return "", err
	}
	if err := p.install(ctx, path.Join(dir, Venv), append(buildRequirements(os.DirFS(source.Code())), buildFrontEnd)); err != nil {
		return "", p.failed("the installer", err)
	}
	bin := path.Join(Inside, dir, Venv, "bin")
	step := Step{Dir: path.Join(dir, "source"), InstallScript: evidence.InstallScript{
		Package: source.Name, Hook: "build",
		Command: fmt.Sprintf("PATH=%s:$PATH python -I -m build --wheel --no-isolation --skip-dependency-check --outdir wheel", bin),
	}}

	// The build writes to a copy, so it can change nothing else in the tree.
	work, err := NewScratch()
	if err != nil {
		return "", err
	}
	defer work.Remove()
	if err := os.CopyFS(work.Dir, os.DirFS(source.Code())); err != nil {
		return "", err
	}
	spec := p.offline()
	spec.Command, spec.Dir = []string{"sh", "-c", step.Command}, path.Join(Inside, step.Dir)
	spec.Network.Failing = true
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: p.dir, Target: Inside}, sandbox.Mount{Source: work.Dir, Target: spec.Dir, Mode: sandbox.Scratch})
	if _, err := sandbox.Run(ctx, p.wall, spec); err != nil {
		return "", fmt.Errorf("%s has no wheel, and cannot be built with the network off (--static reads it unbuilt): the build %w", source.Name, err)
	}
	name, err := takeWheel(work.Dir, filepath.Join(p.dir, dir))
	if err != nil {
		return "", fmt.Errorf("the build of %s left no wheel: %w", source.Name, err)
	}
	p.tree.Steps = append(p.tree.Steps, step)
	return path.Join(Inside, dir, name), nil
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
	data, err := readBounded(root.FS(), wheels[0])
	if err != nil {
		return "", err
	}
	name := path.Base(wheels[0])
	return name, os.WriteFile(filepath.Join(to, name), data, 0o644)
}

func buildRequirements(source fs.FS) []string {
	var project struct {
		System struct{ Requires []string } `toml:"build-system"`
	}
	if data, err := readBounded(source, "pyproject.toml"); err == nil {
		_ = toml.Unmarshal(data, &project)
	}
	requires := project.System.Requires
	if len(requires) == 0 {
		requires = []string{"setuptools"}
	}
	if slices.ContainsFunc(requires, func(r string) bool { return strings.HasPrefix(r, "setuptools") }) {
		requires = append(requires, "wheel")
	}
	// A path or URL would have the installer build something with the network on.
	return slices.DeleteFunc(requires, func(r string) bool { return strings.ContainsAny(r, "@/") || strings.HasPrefix(r, ".") })
}
