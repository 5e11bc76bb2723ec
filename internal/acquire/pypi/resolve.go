package pypi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/lazy"
	"belljar/internal/base/pyreq"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// noBuilds is a start-up hook of the Python that uv resolves for. uv asks that Python about itself in
// isolated mode, and would run a source distribution's build with it in the ordinary one, while the
// network is on. Telling uv not to build is no way out: it would then pass over such a release for an older one.
const noBuilds = `import os, sys; sys.flags.isolated or os._exit(97)` + "\n"

// resolverVenv is the environment that has that hook, relative to the job's folder.
const resolverVenv = "resolver"

var (
	failedBuild = lazy.Regexp("Failed to (?:download and )?build `([\\w.-]+)==([^`]+)`")
	needsPython = lazy.Regexp(`does not satisfy Python(>=3\.\d+)`)
)

// resolver resolves in a scratch folder.
type resolver struct {
	*job
	metadata []any             // of the source distributions that were built to learn it
	selected map[string]string // the file that uv takes of each name==version
	from     map[string]string // the index that each package comes from
	forTools bool              // it resolves what builds a package, to which overrides and dates do not apply
}

func newResolver(ctx context.Context, j fetch.Job, requires string) (*resolver, error) {
	p, err := newJob(ctx, j, requires)
	if err != nil {
		return nil, err
	}
	r := &resolver{job: p, selected: map[string]string{}, from: map[string]string{}}
	if err := p.newVenv(ctx, resolverVenv); err != nil || !hasUV() {
		return r, err
	}
	sites, _ := filepath.Glob(filepath.Join(j.TreeDir, resolverVenv, "lib", "*", "site-packages"))
	if len(sites) != 1 {
		return nil, fmt.Errorf("%s makes no usable virtual environment; name another Python with UV_PYTHON", p.python)
	}
	return r, os.WriteFile(filepath.Join(sites[0], "no_builds.pth"), []byte(noBuilds), 0o644)
}

// withPython tries again with a newer Python where only that is lacking, as uvx does.
func withPython(
	ctx context.Context, j fetch.Job, try func(*resolver) (*fetch.Resolution, error),
) (*fetch.Resolution, error) {
	requires := j.Request.Python
	for again := true; ; again = false {
		r, err := newResolver(ctx, j, requires)
		if err != nil {
			return nil, err
		}
		resolved, err := try(r)
		needed := needsPython().FindStringSubmatch(said(err))
		if needed == nil && err != nil && !hasUV() && requires == "" && j.Release.Python != "" {
			needed = []string{"", j.Release.Python}
		}
		if needed == nil || !again || r.manager.vars.get("UV_PYTHON") != "" {
			return resolved, r.explain(err)
		}
		requires = needed[1]
	}
}

// said returns the output of a command that failed, on one line.
func said(err error) string {
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		return strings.Join(strings.Fields(failure.Output), " ")
	}
	return ""
}

func (r *resolver) explain(err error) error {
	switch output := said(err); {
	case r.ReadsOnly && strings.Contains(output, "there is no version of") && !r.manager.hasCutoff():
		return fetch.ErrNoVersion
	case !hasUV() && strings.Contains(output, "No matching distribution"):
		return fmt.Errorf("%w; a package that has no wheel needs uv", r.Failed("pip", err))
	}
	return r.Failed(map[bool]string{true: "uv", false: "pip"}[hasUV()], err)
}

// Choose resolves the package alone, for which nothing need be built.
func (m *manager) Choose(ctx context.Context, j fetch.Job) (*fetch.Resolution, error) {
	return withPython(ctx, j, func(r *resolver) (*fetch.Resolution, error) {
		packages, err := r.compile(ctx, []string{r.wanted()}, m.lists[constraints], "--no-deps")
		if err != nil {
			return nil, err
		}
		return r.own(packages)
	})
}

// own returns the release among the packages that the job is for.
func (r *resolver) own(packages []evidence.TreePackage) (*fetch.Resolution, error) {
	for _, p := range packages {
		if file := r.selected[p.Name+"=="+p.Version]; p.Name == project.NormalName(r.Request.Name) && file != "" {
			return &fetch.Resolution{Version: p.Version, File: file}, nil
		}
	}
	return nil, fmt.Errorf("uv did not say which file of %s it takes; upgrade uv and belljar", r.Request)
}

// wanted returns the job's own package as a requirement.
func (r *resolver) wanted() string {
	name, version := cmp.Or(r.Release.Name, r.Request.Name), cmp.Or(r.Release.Version, r.Request.Version)
	if len(r.Request.Extras) > 0 {
		name += "[" + strings.Join(r.Request.Extras, ",") + "]"
	}
	if version != "" && !strings.ContainsAny(version[:1], "<>=!~") {
		name += "=="
	}
	return name + version
}

// Resolve resolves the job's package, if it has one, and its further ones.
func (m *manager) Resolve(ctx context.Context, j fetch.Job) (*fetch.Resolution, error) {
	return withPython(ctx, j, func(r *resolver) (*fetch.Resolution, error) {
		switch {
		case j.Request.Script:
			return r.resolve(ctx, nil, j.Request.With, nil)
		case j.Release.Digest != "" && !j.Release.Published:
			return r.resolveArchive(ctx)
		}
		resolved, err := r.resolve(ctx, []string{r.wanted()}, j.Request.With, nil)
		if err != nil {
			return nil, err
		}
		own, err := r.own(resolved.Tree.Packages)
		if err != nil {
			return nil, err
		}
		if host := fetch.Host(r.from[project.NormalName(j.Request.Name)]); slices.Contains(r.indexes.named, host) {
			resolved.Tree.Registry = host
		}
		own.Tree = resolved.Tree
		return own, nil
	})
}

// resolveArchive resolves for a package on this machine. uv is given a wheel of it.
func (r *resolver) resolveArchive(ctx context.Context) (*fetch.Resolution, error) {
	own := evidence.TreePackage{Name: project.NormalName(r.Release.Name)}
	wheel, onHost := path.Join(fetch.ArchiveInside, r.Release.File), r.Release.Archive()
	var tools []evidence.TreePackage
	var err error
	if !isWheel(r.Release.File) {
		if tools, err = r.buildTools(ctx, own.Name, r.Release); err != nil {
			return nil, err
		}
		if wheel, err = r.build(ctx, own.Name, r.Release, tools); err != nil {
			return nil, err
		}
		own.Source, onHost = r.Release.File, filepath.Join(r.TreeDir, strings.TrimPrefix(wheel, fetch.Inside))
	}
	if err := checkWheel(own.Name, onHost); err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(r.wanted(), "==")
	resolved, err := r.resolve(ctx, []string{name + " @ file://" + wheel}, r.Request.With, nil)
	if err != nil {
		return nil, err
	}
	for i := range resolved.Tree.Packages {
		if p := &resolved.Tree.Packages[i]; p.Name == own.Name && p.Path == "" {
			p.Version, p.Digests, p.Source = r.Release.Version, []string{r.Release.Digest}, own.Source
		}
	}
	resolved.Tree.Packages = append(resolved.Tree.Packages, tools...)
	return resolved, nil
}

// resolve returns the tree for this machine, with what other platforms need besides, and with the
// tools that build each package that has no wheel. locked are versions to keep to.
func (r *resolver) resolve(ctx context.Context, own, further, locked []string) (*fetch.Resolution, error) {
	requirements := slices.Clone(own)
	for _, line := range further {
		line = strings.Replace(strings.TrimSuffix(line, "@latest"), "@", "==", 1) // uv's NAME@VERSION
		if _, ok := pyreq.Parse(line); !ok {
			return nil, fetch.Refuse("a further package", "is named by a path or an address, which cannot be pinned")
		}
		requirements = append(requirements, line)
	}
	limits := slices.Concat(r.manager.lists[constraints], locked)
	for _, d := range r.Request.Dependencies {
		limits = append(limits, d.Name+"=="+d.Version)
	}
	packages, err := r.compileBuilding(ctx, requirements, limits)
	if err != nil {
		return nil, err
	}
	var tools []evidence.TreePackage
	for i := range packages {
		p := &packages[i]
		if file := r.selected[p.Name+"=="+p.Version]; file != "" && !isWheel(file) {
			source, err := r.source(ctx, p.Name, file)
			if err != nil {
				return nil, err
			}
			needed, err := r.buildTools(ctx, p.Name, source)
			if err != nil {
				return nil, err
			}
			p.Source, tools = file, append(tools, needed...)
		}
	}
	packages = r.forAllPlatforms(ctx, requirements, limits, packages)
	return &fetch.Resolution{Tree: &evidence.Tree{
		Ecosystem: evidence.PyPI, Asked: r.Request.Asked(), Python: pythonOf(os.DirFS(r.TreeDir), resolverVenv),
		Packages: append(packages, tools...),
	}}, ctx.Err()
}

// forAllPlatforms adds the packages that only other platforms and newer Pythons need, and says where each
// is installed. This machine's versions stay. If they suit no other platform, the tree is this machine's alone.
func (r *resolver) forAllPlatforms(
	ctx context.Context, requirements, limits []string, here []evidence.TreePackage,
) []evidence.TreePackage {
	if !hasUV() {
		return here
	}
	known := map[string]evidence.TreePackage{}
	for _, p := range here {
		if known[p.Name] = p; p.Version != "" {
			limits = append(slices.Clip(limits), p.Name+"=="+p.Version)
		}
	}
	all, err := r.compile(ctx, requirements, limits, "--universal")
	found := 0
	for i, p := range all {
		if mine, ok := known[p.Name]; ok && mine.Version == p.Version {
			all[i].Digests, all[i].Source = mine.Digests, mine.Source
			found++
		}
	}
	if err != nil || found != len(here) {
		return here
	}
	return all
}
