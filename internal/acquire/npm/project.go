package npm

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

// toolsDir is the folder, in a tree, of the packages that belljar adds for a Node project.
const toolsDir = "tools"

// ToolsBin holds their programs, relative to the tree.
const ToolsBin = toolsDir + "/" + binDir

// pnpmVersion is the newest major version that runs on every Node that is in wide use.
const pnpmVersion = "pnpm@10"

// projectJob is the download of a Node project's dependencies.
type projectJob struct{ fetch.SourceJob }

// CacheKey says whether tsx is added. Otherwise the manifests decide the dependencies.
func (Ecosystem) CacheKey(s fetch.SourceJob) []any {
	if lacksTSX(s) {
		return []any{"tsx"}
	}
	return nil
}

// lacksTSX reports whether the project starts at a TypeScript file, and brings no tsx to run it.
func lacksTSX(s fetch.SourceJob) bool {
	return strings.HasSuffix(project.NodeEntry(s.FS, s.Dir, s.Bin), "ts") &&
		!slices.Contains(project.ReadManifest(s.FS, s.Dir).Needs(), "tsx")
}

// BuildTools names npm, which build scripts call.
func (Ecosystem) BuildTools() []string { return []string{"npm"} }

// InstallProject runs npm install, or pnpm install where the project needs that, with scripts off.
func (Ecosystem) InstallProject(ctx context.Context, job fetch.SourceJob) (*fetch.Tree, error) {
	s := projectJob{job}
	session, err := newSession(job.Job)
	if err != nil {
		return nil, err
	}
	node, npm := session.node, session.npm
	workspace := project.Workspace(s.FS, s.Dir)
	own := project.ReadManifest(s.FS, s.Dir)
	usePNPM := project.WantsPNPM(s.FS, workspace, s.Dir)

	var added []string
	if usePNPM {
		added = append(added, pnpmVersion)
	}
	if lacksTSX(job) {
		added = append(added, "tsx") // runs it where there is no build, or the build fails
	}
	if len(added) > 0 {
		command := slices.Concat([]string{npm, "install", "--prefix", path.Join(fetch.Inside, toolsDir)}, scriptsOff, added)
		if err := s.Run(ctx, session.spec, command...); err != nil {
			return nil, s.Failed("npm", err)
		}
	}
	if err := s.writeRunners(usePNPM); err != nil {
		return nil, err
	}

	tree := &fetch.Tree{Runtime: node}
	if len(own.Needs()) > 0 || workspace != s.Dir {
		command := []string{npm, "install", "--replace-registry-host=always", "--legacy-peer-deps", "--force"}
		command = append(command, scriptsOff...)
		if usePNPM {
			command = s.pnpmCommand(node, workspace, own.Name)
		} else if workspace != s.Dir {
			command = append(command, "--include-workspace-root", "--workspaces")
		}
		if err := s.Run(ctx, fetch.WithoutShell(session.spec, workspace), command...); err != nil {
			return nil, s.Failed("the installer", err)
		}
		s.readInstalled(tree, path.Join(fetch.Source, workspace))
	}
	for _, dir := range project.BuildOrder(s.FS, workspace, s.Dir) {
		tree.Steps = append(tree.Steps, s.buildSteps(dir)...)
	}
	return tree, nil
}

func (s projectJob) pnpmCommand(node, workspace, name string) []string {
	command := []string{
		node, path.Join(fetch.Inside, toolsDir, "node_modules/pnpm/bin/pnpm.cjs"),
		"install", "--ignore-scripts", "--ignore-pnpmfile",
		"--no-frozen-lockfile", "--reporter=append-only", "--loglevel=error",
		"--config.manage-package-manager-versions=false",
		"--config.package-manager-strict=false", "--config.package-import-method=copy", "--config.store-dir=/tmp/store",
		"--config.confirm-modules-purge=false", "--config.update-notifier=false",
	}
	if workspace == s.Dir {
		return command
	}
	if !project.Has(s.FS, workspace, "pnpm-workspace.yaml") {
		// Yarn and Bun keep the list in package.json. A link of that name is replaced, not followed.
		_ = fileio.Write(filepath.Join(s.TreeDir, fetch.Source, workspace, "pnpm-workspace.yaml"),
			[]byte("packages: ['*', '*/*', '*/*/*']\n"), 0o644)
	}
	return append(command, "--filter={.}", "--filter="+name+"...")
}

// writeRunners lets build scripts call yarn, bun and pnpm, which mostly only run other scripts.
func (s projectJob) writeRunners(havePNPM bool) error {
	const runner = "#!/bin/sh\n[ \"$1\" = run ] && shift\nscript=$1\nshift\n" +
		"command -v \"$script\" >/dev/null && ! grep -q \"\\\"$script\\\" *:.* \" package.json && exec \"$script\" \"$@\"\n" +
		"exec npm run \"$script\" -- \"$@\"\n"
	for _, name := range []string{"yarn", "bun", "pnpm"} {
		if name != "pnpm" || !havePNPM {
			if err := fileio.Write(filepath.Join(s.TreeDir, ToolsBin, name), []byte(runner), 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

// readInstalled adds the packages below a folder of the tree, and their install scripts.
func (s projectJob) readInstalled(tree *fetch.Tree, dir string) {
	if installed, err := ReadTree(filepath.Join(s.TreeDir, dir)); err == nil {
		tree.Dependencies = installed.Dependencies
		for _, step := range installed.Steps {
			step.Dir = path.Join(dir, step.Dir)
			tree.Steps = append(tree.Steps, step)
		}
		return
	}
	// pnpm keeps each package in a folder of its own, beside links to its dependencies.
	fsys := os.DirFS(s.TreeDir)
	for _, pattern := range []string{"[^@]*", "@*/*"} {
		found, _ := fs.Glob(fsys, path.Join(dir, "node_modules/.pnpm/*/node_modules", pattern))
		for _, at := range found {
			if info, err := fs.Lstat(fsys, at); err == nil && info.IsDir() && path.Base(at) != ".bin" {
				m := project.ReadManifest(fsys, at)
				tree.Dependencies = append(tree.Dependencies, evidence.Dependency{
					Ecosystem: evidence.NPM, Name: m.Name, Version: m.Version,
				})
				tree.Steps = append(tree.Steps, installSteps(fsys, at)...)
			}
		}
	}
}
