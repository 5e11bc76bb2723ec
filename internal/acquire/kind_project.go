package acquire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/git"
	"belljar/internal/acquire/npm"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/pypi"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// projectPlanner plans a server that is built from its source, in a folder or a git repository.
type projectPlanner struct {
	localCode
	isRepository bool
	project      fetch.Project
	builder      fetch.Builder
}

func (c *chooser) Directory() { c.chosen = &projectPlanner{localCode: localCode{c.draft}} }

func (c *chooser) Git() {
	c.chosen = &projectPlanner{localCode: localCode{c.draft}, isRepository: true}
}

// sourceTree returns the folder of the source and, for a repository, the commit that was fetched.
func (p *projectPlanner) sourceTree(ctx context.Context) (string, *fetch.Release, error) {
	if !p.isRepository {
		return fileio.Real(p.resolve(p.target.Path)), nil, nil
	}
	release, err := p.fetchCommit(ctx)
	if err != nil {
		return "", nil, err
	}
	return release.Code(), release, nil
}

// fetchCommit brings the repository's files to this machine, also where a workshop has to fetch them.
func (p *projectPlanner) fetchCommit(ctx context.Context) (*fetch.Release, error) {
	req := fetch.Request{Name: p.target.URL, Version: p.target.Version, Digest: p.opts.Digest, Offline: p.opts.Offline}
	opts := Options{WallName: p.opts.WallName, Offline: p.opts.Offline, Digest: p.opts.Digest}
	if needsWorkshop(ctx, opts, lacksGit) {
		return git.Import(req, func() (git.Packed, error) { return fetchInWorkshop(ctx, p.target, opts) })
	}
	return git.Fetch(ctx, p.chooseWall(ctx), req)
}

func (p *projectPlanner) locate(ctx context.Context) error {
	tree, release, err := p.sourceTree(ctx)
	if err != nil {
		return err
	}
	if homedir.IsIn(tree) {
		return fmt.Errorf("%s is your home folder or above it; name the server's own folder", tree)
	}
	bin := p.target.Bin
	if rel, err := filepath.Rel(tree, fileio.Real(p.target.Script)); target.IsScript(bin) && err == nil &&
		filepath.IsLocal(rel) {
		bin = rel // it was named from the working folder
	}
	p.project = fetch.Project{Root: tree, Bin: bin, Server: project.Server{Dir: path.Join(".", p.target.Subdir)}}
	if p.target.Language != "" {
		p.project.Language = p.target.Language
	} else if servers := serversIn(tree, p.target.Subdir); len(servers) > 0 {
		p.project.Server = chooseServer(servers, p.target.Bin)
		if len(servers) > 1 {
			p.Caveats = append(p.Caveats,
				fmt.Sprintf("it holds %d servers, and this is the one in %s", len(servers), p.project.Dir))
		}
	}
	p.Artifact = &evidence.Artifact{Dir: filepath.Join(tree, p.project.Dir)}
	if release == nil {
		return digestCode(p.Artifact, tree, "")
	}
	p.Artifact.Version, p.Artifact.Digest, p.Caveats = release.Version[:12], release.Digest, append(p.Caveats,
		release.Caveats...)
	return nil
}

func (p *projectPlanner) complete(ctx context.Context, wall sandbox.Wall) (err error) {
	if p.builder = builderFor(p.project.Language); p.builder == nil {
		return cmp.Or(project.Malformed(os.DirFS(p.Artifact.Dir), "."),
			errors.New("no Node, Python, Go or Rust server was found in it; give the command that starts it after --, "+
				"or use --static"))
	}
	if command := p.installedCommand(); command != nil {
		p.Command, p.Args = command[:1], append(command[1:], p.Args...)
		p.addCode(p.Artifact.Dir)
		if err := (&commandPlanner{localCode: p.localCode}).useInstalled(); err != nil {
			return err
		}
		return p.finish(ctx, wall)
	}
	p.project.Skip, p.project.Redacted = p.findSecrets(fileio.Real(p.project.Root))
	if eco, ok := p.builder.(fetch.Ecosystem); ok {
		if err := p.configure(eco, false); err != nil {
			return err
		}
	}
	if p.tree, err = p.project.Tree(ctx, wall, p.builder, p.request()); err != nil {
		return err
	}
	p.Folder = fetch.InSource(p.project.Dir)
	p.bins = []string{path.Join(fetch.Inside, pypi.BinDir), path.Join(fetch.Inside, npm.ToolsBin)}
	for _, name := range p.builder.BuildTools() {
		_, _ = p.tools.AddNamed(name) // the download has shown that it is there
	}
	if err := p.useTree(p); err != nil {
		return err
	}
	return p.finish(ctx, wall)
}

// installedCommand returns what `uv run` would start in a project that has its
// environment already, or nil.
func (p *projectPlanner) installedCommand() []string {
	venv, bin := filepath.Join(p.Artifact.Dir, ".venv", "bin"), p.target.Bin
	switch {
	case bin == "" || p.isRepository || p.target.Language != "" || len(p.target.With) > 0:
	case target.IsScript(bin) && fileio.Exists(venv, "python"):
		p.Entry = fileio.Real(p.resolve(bin))
		return []string{filepath.Join(venv, "python"), bin}
	case fileio.Exists(venv, bin):
		return []string{filepath.Join(venv, bin)}
	}
	return nil
}

func (p *projectPlanner) copyTo(dir string) error { return p.project.CopyTo(dir) }

func (p *projectPlanner) digest() (string, error) { return p.project.Digest() }

func (p *projectPlanner) findCommand(built string, failure *sandbox.Failure) error {
	root, err := os.OpenRoot(built)
	if err != nil {
		return err
	}
	defer root.Close()
	command, isRunner := p.builder.Command(fetch.BuiltProject{
		Project: p.project, Tree: p.tree, Copy: built, FS: root.FS(),
	})
	if p.Command = command; isRunner {
		p.moveOwnScriptToCommand(root.FS())
	}
	switch {
	case command != nil:
		return nil
	case failure != nil:
		return fmt.Errorf("the build %w. Builds run with the network off; build it yourself, and scan its command after --",
			failure)
	}
	return errors.New("the build left nothing to start; build it yourself, and scan its command after --")
}

// moveOwnScriptToCommand moves a runner's arguments up to the project's script into the
// command, as in `mcp run server.py`.
func (p *projectPlanner) moveOwnScriptToCommand(fsys fs.FS) {
	for i, arg := range p.Args {
		if rel, err := filepath.Rel(p.Artifact.Dir, fileio.Real(p.resolve(arg))); err == nil && target.IsScript(arg) &&
			project.Has(fsys, p.project.Dir, rel) {
			p.Command, p.Args = append(append(p.Command, p.Args[:i]...), path.Join(p.Folder, rel)), p.Args[i+1:]
			return
		}
	}
}
