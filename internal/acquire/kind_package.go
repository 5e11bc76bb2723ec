package acquire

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
	"belljar/internal/acquire/npm"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/pypi"
	"belljar/internal/sandbox"
)

// packagePlanner plans a package, from a registry or from an archive on this machine.
type packagePlanner struct {
	localCode
	ecosystem fetch.Ecosystem // for an archive, nil until it is identified
	installed string          // the project's own copy of the program, which the package runner would prefer
	release   *fetch.Release

	wall        sandbox.Wall // from complete, for Refit
	refitted    []int        // those of refits that were tried
	newerPython string       // the versions that it turned out to need
}

func (c *chooser) NPM() {
	p := &packagePlanner{localCode: localCode{c.draft}, ecosystem: npm.Ecosystem{}}
	if t := c.draft.target; t.Version == "" && t.Tree == nil {
		p.installed = npm.InstalledProgram(t.Dir, t.Package, t.Bin)
	}
	c.chosen = p
}

func (c *chooser) PyPI() {
	c.chosen = &packagePlanner{localCode: localCode{c.draft}, ecosystem: pypi.Ecosystem{}}
}

func (c *chooser) Archive() { c.chosen = &packagePlanner{localCode: localCode{c.draft}} }

func (p *packagePlanner) locate(ctx context.Context) error {
	// An entry for every project, and a package that is named as such, stand for the registry's release.
	var err error
	takesInstalled := p.installed != "" && p.target.Script == "" &&
		(p.target.Runner == "npx" && !p.settings().Everywhere || len(p.target.Dependencies) > 0)
	if !takesInstalled {
		err = p.fetchRelease(ctx)
	}
	if takesInstalled || p.installed != "" && errors.Is(err, fetch.ErrNotFound) {
		p.target.Path, p.planner = p.installed, &commandPlanner{localCode: p.localCode}
		return p.planner.locate(ctx)
	}
	if err != nil {
		return err
	}
	if p.installed != "" && p.target.Script == "" && !p.target.Confined {
		p.Caveats = append(p.Caveats,
			"the registry's release was scanned; in this project npx would start the copy in node_modules: "+
				"to see that one, scan -- node_modules/.bin/"+filepath.Base(p.installed))
	}
	p.Artifact, p.Registry, p.Caveats = p.release.Artifact(), p.release.Hosts, append(p.Caveats, p.release.Caveats...)
	if p.ecosystem != nil {
		p.Artifact.Scripts = p.ecosystem.InstallScripts(p.release)
	}
	if p.target.Script != "" {
		return p.setOwnCode(p.target.Script)
	}
	return nil
}

func (p *packagePlanner) fetchRelease(ctx context.Context) (err error) {
	if p.ecosystem != nil {
		if err = cmp.Or(p.keepToTree(), p.configure(p.ecosystem, true)); err == nil {
			p.release, err = fetch.Package(ctx, p.chooseWall(ctx), p.request())
		}
		return err
	}
	if p.release, err = fetch.FromArchive(p.target.Path); err != nil {
		return err
	}
	if i := slices.IndexFunc(ecosystems, func(eco fetch.Ecosystem) bool { return eco.Identify(p.release) }); i >= 0 {
		p.ecosystem = ecosystems[i]
	}
	return nil
}

// keepToTree takes the version that a pinned tree has of the package. A runner such as tsx has no other pin.
func (p *packagePlanner) keepToTree() error {
	t := &p.target
	if t.Tree == nil && len(t.Dependencies) > 0 && t.Version == "" {
		return fmt.Errorf("%s was pinned as the project has it installed, and that copy is gone; run 'npm install'",
			t.Package)
	}
	if t.Tree == nil || p.opts.Digest != "" && t.Script == "" {
		return nil
	}
	for _, pkg := range t.Tree.Packages {
		if same := pkg.Name == t.Package || pkg.Name == project.NormalName(t.Package); same && pkg.Direct {
			if !t.Pinned() {
				t.Version = pkg.Version
			}
			return nil
		}
	}
	return fmt.Errorf("the pin of %s does not hold %s; run 'belljar update' to review the change", t.Name, t.Package)
}

func (p *packagePlanner) complete(ctx context.Context, wall sandbox.Wall) (err error) {
	if p.target.IsBundle() {
		return errors.New("a bundle needs settings that only its agent can ask for; unpack it, " +
			"and give the command of its manifest after --")
	}
	if p.ecosystem == nil {
		return errors.New("the archive is neither an npm nor a Python package, so it cannot be started; use --static")
	}
	p.wall = wall
	if p.manager == nil {
		if err := p.configure(p.ecosystem, true); err != nil {
			return err
		}
	}
	if p.tree, err = p.release.Tree(ctx, wall, p.request()); err != nil {
		return err
	}
	if err := p.useTree(nil); err != nil {
		return err
	}
	binDir, programs := p.ecosystem.Programs(p.release, p.tree)
	p.bins = append(p.bins, path.Join(fetch.Inside, binDir))
	program, err := chooseProgram(p.target.Bin, p.release.Name, programs)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(p.tree.Dir, binDir, program)); err != nil {
		return fmt.Errorf("%s has no program %s; it has: %s", p.release.Name, program,
			cmp.Or(strings.Join(programs, ", "), "none"))
	}
	p.Command, p.Env = []string{path.Join(fetch.Inside, binDir, program)}, append(p.Env, p.manager.Env()...)
	if p.target.Script != "" {
		// The package is only a runner, such as tsx: the server is the user's own script.
		p.moveScriptToCommand()
		p.mountCode()
	}
	return p.finish(ctx, wall)
}

// chooseProgram picks the program that npx and uvx would, or else the only one with "mcp" in its name.
func chooseProgram(named, pkg string, programs []string) (string, error) {
	own := path.Base(pkg)
	servers := slices.DeleteFunc(slices.Clone(programs), func(name string) bool { return !strings.Contains(name, "mcp") })
	// Beside a-mcp, a-mcp-check is a helper.
	servers = slices.DeleteFunc(slices.Clone(servers), func(name string) bool {
		return slices.ContainsFunc(servers, func(main string) bool { return strings.HasPrefix(name, main+"-") })
	})
	switch {
	case named != "":
		return named, nil
	case slices.Contains(programs, own):
		return own, nil
	case len(programs) == 1:
		return programs[0], nil
	case len(servers) == 1:
		return servers[0], nil
	case len(programs) == 0:
		return "", fmt.Errorf("%s has no program to start, so it may be a library; --static reads it without starting it",
			pkg)
	}
	return "", fmt.Errorf("%s has several programs (%s); name one, as in: -- npx -p %[1]s PROGRAM, "+
		"or -- uvx --from %[1]s PROGRAM", pkg, strings.Join(programs, ", "))
}
