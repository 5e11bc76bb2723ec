package pypi

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// CacheKey returns the project's requirements, which may come from many files.
func (Ecosystem) CacheKey(s fetch.SourceJob) []any { return []any{fmt.Sprint(requirementsOf(s))} }

// BuildTools is empty: the tree holds the build back end.
func (Ecosystem) BuildTools() []string { return nil }

func requirementsOf(s fetch.SourceJob) project.Requirements {
	return project.ReadRequirements(s.FS, s.Dir, s.Request.Extras)
}

// buildVenv holds the tools that build the project itself. No package can have its name.
const buildVenv = "build/_own"

// resolveProject resolves what a project needs, with the tools that build it if those can be had.
func resolveProject(ctx context.Context, j fetch.Job, needs project.Requirements) (*evidence.Tree, error) {
	scratch, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	j.TreeDir = scratch.Dir
	resolved, err := withPython(ctx, j, func(r *resolver) (*fetch.Resolution, error) {
		resolved, err := r.resolve(ctx, nil, j.Request.With, needs.Locked)
		if err == nil && len(needs.Build) > 0 {
			tools, _ := r.toolsFor(ctx, path.Base(buildVenv), needs.Build)
			resolved.Tree.Packages = append(resolved.Tree.Packages, tools...)
		}
		return resolved, err
	})
	if err != nil {
		return nil, err
	}
	return resolved.Tree, nil
}

// InstallProject installs what a Python project needs. The project itself
// runs from its source; its wheel is built for the metadata that it may look up.
func (Ecosystem) InstallProject(ctx context.Context, s fetch.SourceJob) (*fetch.Tree, error) {
	needs := requirementsOf(s)
	resolved, caveats := s.Request.Tree, LeftOut(needs)
	s.Request.With, s.Request.Python = slices.Concat(needs.Run, s.Request.With), needs.Python
	err := s.Request.CheckAsked(s.Request.Asked())
	if resolved == nil {
		resolved, err = resolveProject(ctx, s.Job, needs)
		if err != nil && len(needs.Locked) > 0 && ctx.Err() == nil {
			caveats = append(caveats, "the versions in its lock file could not all be had, so the newest that fit were used")
			needs.Locked = nil
			resolved, err = resolveProject(ctx, s.Job, needs)
		}
	}
	if err != nil {
		return nil, err
	}
	p, err := s.Request.Manager.(*manager).installTree(ctx, s.Job, resolved)
	if err != nil {
		return nil, err
	}
	p.tree.Caveats = caveats

	if tools := at(resolved, buildVenv); len(tools) > 0 {
		if err := p.install(ctx, buildVenv, tools, nil); err != nil {
			return nil, err
		}
		unpack := " && " + path.Join(fetch.Inside, buildVenv, "bin/python") + " -I -m zipfile -e /tmp/wheel/*.whl " +
			fetch.InSource(fetch.Built)
		p.tree.Steps = append(p.tree.Steps, fetch.Step{
			InstallScript: evidence.InstallScript{
				Package: s.Request.Name, Hook: fetch.Build, Command: wheelCommand(buildVenv, "/tmp/wheel") + unpack,
			},
			Dir: path.Join(fetch.Source, s.Dir),
			// The copy has no git history to derive a version from.
			Env: []string{"SETUPTOOLS_SCM_PRETEND_VERSION=0.0.1", "UV_DYNAMIC_VERSIONING_BYPASS=0.0.1"},
		})
	}
	var search []string
	for _, dir := range append(needs.Paths, fetch.Built) {
		search = append(search, fetch.InSource(dir))
	}
	p.tree.Env = []string{"PYTHONPATH=" + strings.Join(search, ":")}
	return p.finish(ctx)
}

// Command starts the program that was asked for if the environment has it, and else the project's script or module.
func (Ecosystem) Command(b fetch.BuiltProject) (command []string, isRunner bool) {
	if target.IsPython(b.Bin) || b.Bin != "" && fileio.Exists(b.Tree.Dir, BinDir, b.Bin) {
		return []string{path.Join(fetch.Inside, BinDir, b.Bin)}, true
	}
	args := project.PythonArgs(b.FS, b.Dir, b.Bin)
	if len(args) == 1 {
		args[0] = path.Join(fetch.InSource(b.Dir), args[0])
	}
	return append([]string{path.Join(fetch.Inside, BinDir, "python")}, args...), false
}

// LeftOut returns a caveat for the requirements that are not installed, if there are any.
func LeftOut(needs project.Requirements) []string {
	if len(needs.LeftOut) == 0 {
		return nil
	}
	return []string{
		"not installed, since they are not from the registry: " + secret.Mask(strings.Join(needs.LeftOut, ", ")),
	}
}
