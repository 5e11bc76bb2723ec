package agents

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// The limits of the search for skills and plugins in a folder.
const (
	maxSearchDepth   = 12
	maxSearchEntries = 500_000
)

// Folder is a folder that was named to scan, or into which an archive or a repository was put.
type Folder struct {
	Dir   string // with links resolved
	Name  string // of a skill, or of a plugin with no name of its own, that is the whole folder
	Label string // what stands for Dir in labels and errors
	// Subdir is where Dir lies in the repository that Label names.
	Subdir string
	// Project is the working folder, in which a plugin's hooks would run.
	Project string
	// IsSource says that it came from a repository, so that a bundle's manifest in it does not make it a bundle.
	IsSource bool
}

// Contents is what an agent would load from a folder.
type Contents struct {
	Targets   []target.Target // each plugin before its parts
	Elsewhere []Listed

	claimed []string
}

// Claims reports whether the code in a folder is scanned as one of the targets already.
func (c *Contents) Claims(dir string) bool { return paths.Within(dir, c.claimed...) }

// FolderOf returns the folder that a plugin's manifest or a marketplace's file describes, or the path itself.
func FolderOf(file string) string {
	root, _ := manifestRoot(file)
	return root
}

// inventory prepares to read a stranger's folder, which learns none of the user's variables.
func (f Folder) inventory() *Inventory {
	m := ThisMachine()
	maps.DeleteFunc(m.Env, func(name, _ string) bool { return !slices.Contains(fewVariables, name) })
	m.Dir = f.Project
	return &Inventory{Machine: m, seen: map[string]bool{}, bound: f.Dir}
}

// Open finds the marketplaces, plugins and skills of a folder, and what an agent would
// start if it were opened as a project.
func (f Folder) Open() *Contents {
	inv := f.inventory()
	here := &place{dir: f.Dir, project: f.Project, client: Clients()[0]}
	here.Level = string(Other)
	elsewhere := inv.addMarketplaces(f.Dir)
	plugins, skills, err := search(f.Dir)
	if len(plugins)+len(inv.Extensions)+len(elsewhere) == 0 && skillFile(f.Dir) == "" && hasPluginFolders(f.Dir) {
		plugins = []string{f.Dir}
	}
	for _, root := range plugins {
		inv.addPlugin(here, root, nil)
	}
	if !f.IsSource && isUnpackedBundle(f.Dir) {
		inv.addBundle(f.Dir)
	}
	inv.addProject(f.Dir)
	// What a plugin does not load as a skill is among its other files, unless its folder is a whole marketplace's.
	inv.addSkills(here, nil, slices.DeleteFunc(skills, func(dir string) bool {
		return slices.ContainsFunc(plugins, func(root string) bool { return paths.Within(dir, root) })
	})...)
	if inv.owners[f.Dir] == nil && skillFile(f.Dir) == "" && len(inv.Extensions) > 0 {
		for _, folder := range []string{"agents", "commands"} {
			prompts := *here
			prompts.dir, prompts.project, prompts.Holds = filepath.Join(f.Dir, folder), f.Dir, catalog.Commands
			inv.addSkills(&prompts, nil, describedPrompts(f.Dir, folder)...)
		}
	}
	contents := f.contents(inv)
	taken := map[string]bool{}
	for _, t := range contents.Targets {
		taken[t.Name] = true
	}
	for _, l := range elsewhere {
		l.Repository.Name = freeName(taken, l.Repository.Name)
		contents.Elsewhere = append(contents.Elsewhere, l)
	}
	if err != nil && len(contents.Targets) > 0 {
		contents.Targets = append(contents.Targets, target.Placeholder(freeName(taken, f.Name), f.Label, err))
	}
	return contents
}

// OpenSkill reads a file of the folder that is a skill by itself, such as a command.
func (f Folder) OpenSkill(file string) *Contents {
	inv := f.inventory()
	here := &place{dir: f.Dir, project: f.Dir, client: Clients()[0]}
	here.Level = string(Other)
	inv.addSkills(here, nil, file)
	inv.Extensions[0].Name = f.Name
	return f.contents(inv)
}

// OpenBundle returns the server of an unpacked bundle.
func (f Folder) OpenBundle() target.Target {
	inv := f.inventory()
	inv.addBundle(f.Dir)
	if found := f.contents(inv).Targets; len(inv.Broken) > 0 {
		return target.Placeholder(f.Name, f.Label, found[0].Err)
	} else if len(found) > 0 {
		return found[0]
	}
	return target.Placeholder(f.Name, f.Label,
		errors.New("it has no manifest.json at its top, so it is no bundle; pack it again with 'mcpb pack'"))
}

func (inv *Inventory) addBundle(dir string) {
	inv.addFound(&Config{
		Path: filepath.Join(dir, bundleManifest), Client: unknownClient(), Level: Plugin, Dir: dir, pluginRoot: dir,
	})
}

// OpenListed reads the folder of a plugin that a marketplace lists.
func (f Folder) OpenListed(l Listed) *Contents {
	inv := f.inventory()
	inv.addPlugin(&place{project: f.Project, client: l.entry.Client}, f.Dir, l.entry)
	inv.Extensions[0].Name = f.Name
	return f.contents(inv)
}

// addProject adds what agents load from a folder that they open.
func (inv *Inventory) addProject(dir string) {
	var configs []*Config
	for _, l := range inv.Machine.locationsIn([]string{dir}) {
		if l.level == Project {
			for _, file := range glob(l.base, l.pattern, 0) {
				configs = append(configs, inv.Machine.config(file, l))
			}
		}
	}
	inv.discoverExtensions(slices.DeleteFunc(inv.Machine.places([]string{dir}), func(p *place) bool {
		return Level(p.Level) != Project
	}))
	inv.addFound(configs...)
}

// search returns the plugins and the outermost skills at or below a folder. It enters no link.
func search(root string) (plugins, skills []string, err error) {
	entries := 0
	err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if entries++; entries > maxSearchEntries {
			return fmt.Errorf("it holds more than the limit of %d files, so some were not searched for skills; "+
				"scan its folders one by one", maxSearchEntries)
		}
		if err != nil {
			return nil // an agent cannot read it either
		}
		switch name := d.Name(); {
		case d.IsDir() && path != root && (name == ".git" || name == "node_modules" || name == "site-packages" ||
			strings.Count(path[len(root):], string(filepath.Separator)) > maxSearchDepth):
			return filepath.SkipDir
		case (d.IsDir() || d.Type()&fs.ModeSymlink != 0) && skillFile(path) != "":
			if len(skills) == 0 || !paths.Within(path, skills[len(skills)-1]) {
				skills = append(skills, path)
			}
		case name == openManifest || name == "gemini-extension.json":
			if dir := FolderOf(path); paths.Within(dir, root) && !slices.Contains(plugins, dir) && isPlugin(dir) {
				plugins = append(plugins, dir)
			}
		}
		return nil
	})
	// A plugin inside a skill is one of that skill's files.
	return slices.DeleteFunc(plugins, func(dir string) bool {
		return dir != root && slices.ContainsFunc(skills, func(skill string) bool {
			return skill != dir && skill != root && paths.Within(dir, skill)
		})
	}), skills, err
}

// contents returns the targets of the folder's inventory, none of which names its place on this machine.
func (f Folder) contents(inv *Inventory) *Contents {
	for _, e := range inv.Extensions {
		if e.at == f.Dir && e.Name == filepath.Base(f.Dir) {
			e.Name = f.Name
		}
	}
	inv.finish()
	// What a stranger's folder says is off may be on for the agent that installs it.
	for _, e := range inv.Extensions {
		e.Disabled = false
	}
	for _, s := range inv.Servers {
		s.Disabled = false
	}
	for i := range inv.Hooks {
		inv.Hooks[i].Disabled = false
	}
	c := &Contents{}
	taken := map[string]bool{}
	for _, e := range inv.Extensions {
		if e.Kind == evidence.KindSkill && (e.path != f.Dir || !project.IsServer(os.DirFS(f.Dir))) {
			c.claimed = append(c.claimed, e.path)
		}
	}
	for _, t := range inv.ExtensionTargets() {
		if taken[t.Name] = true; t.Trigger == nil {
			t.Label = f.labelOf(inv.relative(t.Path))
		}
		c.Targets = append(c.Targets, t)
	}
	servers, entries := inv.Targets()
	for i, t := range servers {
		if entries[i][0].IsBundle() {
			t.Label, c.claimed = f.Label, append(c.claimed, f.Dir)
		} else if owner := inv.ownerOf(entries[i][0].Config); owner != nil {
			t.Name, t.PartOf, t.Root = owner.Name+":"+t.Name, owner.Name, owner.root()
			if t.Traits().NeedsWall && !t.Traits().Container && t.Root != "" {
				env := inv.pluginVariables(cmp.Or(owner.plugin, owner))
				maps.Copy(env, t.Env)
				t.Env = env
			}
			if slices.ContainsFunc(append([]string{t.Script, t.Path}, t.Args...), func(word string) bool {
				return paths.Within(word, t.Root)
			}) {
				c.claimed = append(c.claimed, t.Root)
			}
		}
		t.Name = freeName(taken, t.Name, "server", slug(entries[i][0].Config.Client.Name))
		c.insert(t)
	}
	for _, config := range inv.bundles {
		t := inv.includedBundle(config)
		t.Name, t.Label = freeName(taken, t.Name, "server"), f.labelOf(t.Label)
		c.insert(t)
	}
	for _, broken := range inv.Broken {
		t := target.Placeholder(freeName(taken, inv.relative(broken.Path)), f.labelOf(inv.relative(broken.Path)), broken.Err)
		if owner := inv.ownerOf(broken); owner != nil {
			t.PartOf = owner.Name
		}
		c.insert(t)
	}
	hide := strings.NewReplacer(f.Dir+string(filepath.Separator), "", f.Dir, f.Label)
	for i := range c.Targets {
		t := &c.Targets[i]
		if t.Entries, t.Found, t.Skip = nil, true, hide.Replace(t.Skip); t.Err != nil {
			t.Err = errors.New(hide.Replace(t.Err.Error()))
		}
	}
	return c
}

// insert puts a target after the other parts of what brings it.
func (c *Contents) insert(t target.Target) {
	at := len(c.Targets)
	for t.PartOf != "" && at > 0 && c.Targets[at-1].PartOf != t.PartOf && c.Targets[at-1].Name != t.PartOf {
		at--
	}
	c.Targets = slices.Insert(c.Targets, at, t)
}

// labelOf names a path in the folder: as a path if the folder was named by one, and else beside the label.
func (f Folder) labelOf(rel string) string {
	switch {
	case f.Subdir != "" && f.Subdir != ".":
		return f.Label + " (" + path.Join(f.Subdir, rel) + ")"
	case rel == "." || filepath.Ext(f.Label) == ".md":
		return f.Label
	case fileio.Real(filepath.Join(f.Project, f.Label)) == f.Dir || fileio.Real(f.Label) == f.Dir:
		return filepath.Join(f.Label, rel)
	}
	return f.Label + " (" + rel + ")"
}
