package pypi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// job is a download with the Python that it installs for.
type job struct {
	fetch.Job
	manager *manager
	indexes *indexes
	python  string
	uv      string // empty where pip does the work
	tools   toolchain.Set
	tree    fetch.Tree
}

// newJob takes a Python that meets requires, unless the settings name one.
func newJob(ctx context.Context, j fetch.Job, requires string) (p *job, err error) {
	p = &job{Job: j, manager: j.Request.Manager.(*manager)}
	if p.indexes, err = p.manager.loaded(); err != nil {
		return nil, err
	}
	if p.python, err = p.manager.findPython(ctx, j.Request.Tree, requires); err != nil {
		return nil, err
	}
	if uv, err := toolchain.Find("uv"); err == nil {
		p.uv = fileio.Real(uv)
		p.tools.Mount(p.uv)
	} else if len(j.Hosts) == 0 {
		p.Hosts = fetch.FileHosts(ctx, fetch.Request{Name: buildFrontEnd, Manager: p.manager})
	}
	return p, p.tools.Add(p.python)
}

// spec returns a download sandbox with the indexes and, for choosing, the settings that decide versions.
func (p *job) spec(choosing bool, metadata []any) sandbox.Spec {
	spec := p.indexes.registry.Spec(&p.tools, p.Hosts...)
	spec.Files = append(spec.Files, p.indexes.configFiles(choosing, metadata)...)
	if choosing {
		spec.Env = append(spec.Env, p.manager.choosing()...)
	}
	return spec
}

// runUV lets uv reach the hosts that an index keeps its files on. No package can name one:
// uv refuses a dependency by address, except of a wheel on this machine, which checkWheel has seen.
func (p *job) runUV(ctx context.Context, spec sandbox.Spec, command ...string) error {
	learned, err := p.RunLearningHosts(ctx, spec, command...)
	p.Hosts = append(slices.Clip(p.Hosts), learned...)
	return err
}

func (p *job) newVenv(ctx context.Context, venv string) error {
	return p.Run(ctx, fetch.OfflineSpec(&p.tools),
		p.python, "-I", "-m", "venv", "--clear", "--without-pip", path.Join(fetch.Inside, venv))
}

// Install makes a virtual environment that holds the tree.
func (m *manager) Install(ctx context.Context, j fetch.Job, r *fetch.Resolution) (*fetch.Tree, error) {
	p, err := m.installTree(ctx, j, r.Tree)
	if err != nil {
		return nil, err
	}
	return p.finish(ctx)
}

func (m *manager) installTree(ctx context.Context, j fetch.Job, tree *evidence.Tree) (*job, error) {
	if !isPythonMinor().MatchString(tree.Python) {
		return nil, fmt.Errorf("the pinned tree of %s names no Python; pin it again", j.Request)
	}
	j.Request.Tree = tree
	p, err := newJob(ctx, j, "")
	if err != nil {
		return nil, err
	}
	packages, local := at(tree, ""), map[string]string{}
	own := slices.IndexFunc(packages, func(q evidence.TreePackage) bool {
		return q.Name == project.NormalName(j.Release.Name)
	})
	if j.Release.Digest != "" && (own < 0 || !j.Release.Matches(packages[own].Digests)) {
		return nil, fmt.Errorf("the archive of %s is not the one that its tree starts from; "+
			"try again, and if it is pinned, run 'belljar update' to review the change", j.Request)
	}
	for i, q := range packages {
		source := j.Release
		switch {
		case q.Source == "" && i == own && !source.Published:
			local[q.Name] = path.Join(fetch.ArchiveInside, source.File)
			continue
		case q.Source == "":
			continue
		case i != own || source.File != q.Source:
			if source, err = p.source(ctx, q.Name, q.Source); err != nil {
				return nil, err
			}
		}
		if !source.Matches(q.Digests) {
			return nil, fmt.Errorf("the index's %s is not the file that was pinned; run 'belljar update' to review the change",
				q.Source)
		}
		if local[q.Name], err = p.build(ctx, q.Name, source, at(tree, buildPath(q.Name))); err != nil {
			return nil, err
		}
		wheel, err := os.ReadFile(filepath.Join(p.TreeDir, strings.TrimPrefix(local[q.Name], fetch.Inside)))
		if err != nil {
			return nil, err
		}
		packages[i].Digests = []string{fmt.Sprintf("sha256:%x", sha256.Sum256(wheel))}
	}
	p.tree.Resolved = tree
	return p, p.install(ctx, venvDir, packages, local)
}

// at returns the packages of one of a tree's environments.
func at(tree *evidence.Tree, path string) []evidence.TreePackage {
	return slices.DeleteFunc(slices.Clone(tree.Packages), func(p evidence.TreePackage) bool { return p.Path != path })
}

// finish byte-compiles the environment. It is read-only in use, so otherwise every start would compile it again.
func (p *job) finish(ctx context.Context) (*fetch.Tree, error) {
	// Files that do not compile are normal, and -I -S keeps the packages' hooks from running.
	_ = p.Run(ctx, fetch.OfflineSpec(&p.tools),
		p.python, "-I", "-S", "-m", "compileall", "-qq", "-j", "0", "-x", "/tests?/",
		path.Join(fetch.Inside, venvDir, "lib"))
	p.tree.Runtime = p.python
	installed := distributions(os.DirFS(p.TreeDir), venvDir)
	p.tree.Dependencies = slices.DeleteFunc(installed, func(d evidence.Dependency) bool {
		return d.Name == project.NormalName(p.Release.Name)
	})
	return &p.tree, ctx.Err()
}

// pinnedRequirement is all that a line of a tree may say. The tree may come from a lock file of anyone's.
var pinnedRequirement = lazy.Regexp(
	`^[a-z0-9][a-z0-9-]*==[\w.+!-]+( ; (?:[\w.'()<>=!~* ]|\w-\w)+)?( --hash=sha(?:256|384|512):[0-9a-f]+)+$`)

// requirements writes packages as a list that uv and pip check every download against.
// local gives the wheels that are in the sandbox already.
func requirements(packages []evidence.TreePackage, local map[string]string) (list []byte, err error) {
	for _, p := range packages {
		rest := strings.TrimSuffix(" ; "+p.Marker, " ; ")
		for _, digest := range p.Digests {
			if !strings.HasPrefix(digest, "md5:") {
				rest += " --hash=" + digest
			}
		}
		if !pinnedRequirement().MatchString(p.Name + "==" + p.Version + rest) {
			return nil, fmt.Errorf("the tree gives %.80q no version or no sha256; check your index, and pin it again", p.Name)
		}
		if wheel := local[p.Name]; wheel != "" {
			list = fmt.Appendf(list, "%s @ file://%s%s\n", p.Name, wheel, rest)
		} else {
			list = fmt.Appendf(list, "%s==%s%s\n", p.Name, p.Version, rest)
		}
	}
	return list, nil
}

// install makes a fresh virtual environment and fills it in one step: an
// installer asks the environment's Python about itself, which would run the
// start-up hooks of whatever was already there, with the network on.
func (p *job) install(
	ctx context.Context, venv string, packages []evidence.TreePackage, local map[string]string,
) error {
	list, err := requirements(packages, local)
	if err = cmp.Or(err, p.newVenv(ctx, venv)); err != nil || len(list) == 0 {
		return err
	}
	spec := p.spec(false, nil)
	spec.Files = append(spec.Files, evidence.File{Path: fetch.DownloadHome + "/pinned.txt", Data: list})
	options := []string{"--require-hashes", "--no-deps", "--only-binary=:all:", "--quiet", "--requirement", "pinned.txt"}
	python := path.Join(fetch.Inside, venv, "bin", "python")
	if p.manager.noIndex {
		options = append(options, "--no-index")
	}
	if p.uv == "" {
		return p.Failed("pip", p.runPip(ctx, spec, python, append(options, "--no-compile")...))
	}
	return p.Failed("uv", p.runUV(ctx, spec, append([]string{p.uv, "pip", "install", "--python", python}, options...)...))
}

// distributions lists what is installed in a virtual environment.
func distributions(fsys fs.FS, venv string) []evidence.Dependency {
	dirs, _ := fs.Glob(fsys, venv+"/lib/*/site-packages/*.dist-info")
	var all []evidence.Dependency
	for _, dir := range dirs {
		name, version, _ := strings.Cut(strings.TrimSuffix(path.Base(dir), ".dist-info"), "-")
		all = append(all, evidence.Dependency{Ecosystem: evidence.PyPI, Name: project.NormalName(name), Version: version})
	}
	return all
}
