package agents

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/pathpattern"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
)

// maxPlaceDepth is how many folders may group the skills or commands of a place.
const maxPlaceDepth = 4

// Extension is a skill or a plugin.
type Extension struct {
	Kind  evidence.Kind `json:"kind"`
	Name  string        `json:"name"`
	Agent string        `json:"agent"`
	File  string        `json:"file"` // its SKILL.md, its one file or its manifest; else its folder
	Form  string        `json:"form"` // skill, command, subagent, plugin or bundle
	Level Level         `json:"level"`

	Place      string   `json:"-"`                     // the folder in which it was found
	PartOf     string   `json:"part_of,omitempty"`     // the plugin that brings it
	SharedWith []string `json:"shared_with,omitempty"` // the other agents that read its folder
	LinksTo    string   `json:"links_to,omitempty"`
	Disabled   bool     `json:"disabled"`
	Error      string   `json:"error,omitempty"` // why it is not read

	at, path string // its folder or its one file: as it was found, and with links resolved
	project  string
	client   *Client
	plugin   *Extension
	options  []string // of a plugin: the settings that it asks the user for
}

func (e *Extension) isOff() bool { return e != nil && e.Disabled }

// place is a folder of the catalogue on this machine.
type place struct {
	catalog.Place
	dir, project string
	client       *Client
	others       []string // the agents that read it too
}

// places lists where to look for skills and plugins, projects last, since a project may be the home.
func (m *Machine) places(projects []string) (all []*place) {
	byDir := map[string]*place{}
	for _, inProject := range []bool{false, true} {
		for _, c := range Clients() {
			for _, p := range c.Places {
				if !p.HoldsOn(m.OS) || (Level(p.Level) == Project) != inProject {
					continue
				}
				for _, pattern := range pathpattern.Expand(p.Path) {
					bases, rest := m.bases(c, pattern, projects)
					for _, base := range bases {
						found := &place{Place: p, dir: filepath.Join(base, rest), project: m.Dir, client: c}
						if inProject {
							found.project = base
						}
						if first := byDir[found.dir]; first == nil {
							byDir[found.dir], all = found, append(all, found)
						} else if first.client != c && !slices.Contains(first.others, c.Name) {
							first.others = append(first.others, c.Name)
						}
					}
				}
			}
		}
	}
	return all
}

// discoverExtensions reads what the places hold.
func (inv *Inventory) discoverExtensions(places []*place) {
	for _, p := range places {
		switch p.Holds {
		case catalog.Skills:
			inv.addSkills(p, nil, skillFolders(p.dir, maxPlaceDepth)...)
		case catalog.Commands, catalog.Subagents:
			inv.addSkills(p, nil, promptFiles(p.dir, maxPlaceDepth)...)
		case catalog.Plugins:
			for _, root := range pluginFolders(p.dir, p.Depth) {
				inv.addPlugin(p, root, nil)
			}
		case catalog.Programs, catalog.Modules:
			inv.addHookFiles(p)
		}
	}
}

// children returns the paths in a folder, but for those in which no agent looks.
func children(dir string) (all []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() != ".git" && e.Name() != "node_modules" {
			all = append(all, filepath.Join(dir, e.Name()))
		}
	}
	return all
}

func isLink(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// skillFile returns the SKILL.md of a folder, or "".
func skillFile(dir string) string {
	for _, name := range []string{"SKILL.md", "skill.md"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// findBelow returns the wanted paths below a folder. Behind a link it looks only one level further, so a loop ends.
func findBelow(dir string, depth int, wanted func(string) bool) (found []string) {
	for _, child := range children(dir) {
		switch {
		case wanted(child):
			found = append(found, child)
		case depth <= 1 || !fileio.IsDir(child):
		case isLink(child):
			found = append(found, findBelow(child, 1, wanted)...)
		default:
			found = append(found, findBelow(child, depth-1, wanted)...)
		}
	}
	return found
}

// skillFolders returns the skills below a folder.
func skillFolders(dir string, depth int) []string {
	return findBelow(dir, depth, func(child string) bool { return skillFile(child) != "" })
}

// promptFiles returns the commands or subagents below a folder.
func promptFiles(dir string, depth int) []string {
	return findBelow(dir, depth, func(child string) bool {
		ext := filepath.Ext(child)
		return (ext == ".md" || ext == ".toml") && !fileio.IsDir(child) && fileio.Exists(child)
	})
}

// newExtension records a skill or a plugin at a path of a place.
func (inv *Inventory) newExtension(p *place, kind evidence.Kind, at string) *Extension {
	e := &Extension{
		Kind: kind, Name: filepath.Base(at), Agent: p.client.Name, File: at, Form: string(kind), Level: Level(p.Level),
		Place: p.dir, SharedWith: p.others, at: at, path: fileio.Real(at), project: p.project, client: p.client,
	}
	if isLink(at) {
		e.LinksTo = e.path
	}
	if inv.owners == nil {
		inv.owners = map[string]*Extension{}
	}
	inv.Extensions = append(inv.Extensions, e)
	return e
}

// addSkills adds skills, each a folder or one file, with the hooks and servers of their front matter.
func (inv *Inventory) addSkills(p *place, plugin *Extension, found ...string) {
	var configs []*Config
	for _, at := range found {
		file := cmp.Or(skillFile(at), at)
		if inv.owners[file] != nil {
			continue
		}
		e := inv.newExtension(p, evidence.KindSkill, at)
		e.File, e.plugin, inv.owners[file] = file, plugin, e
		if resolved := fileio.Real(file); file == at {
			e.Form, e.Name = cmp.Or(strings.TrimSuffix(string(p.Holds), "s"), e.Form), promptName(p.dir, file)
		} else if filepath.Base(resolved) == filepath.Base(file) {
			e.path = filepath.Dir(resolved) // some installers link each file
		}
		if err := inv.checkSkill(e); err != nil {
			e.Error, e.path = err.Error(), e.at
			inv.seen[file] = true
		} else if filepath.Ext(file) == ".md" {
			configs = append(configs, &Config{
				Path: file, Client: p.client, Level: e.Level, Dir: p.project, pluginRoot: e.root(),
			})
		}
	}
	inv.addFound(configs...)
}

// promptName names a command as agents do: commands/git/push.md is git:push.
func promptName(dir, file string) string {
	rel, _ := filepath.Rel(dir, file)
	rel = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(rel, filepath.Ext(rel)), ".prompt"), ".agent")
	return strings.ReplaceAll(filepath.ToSlash(rel), "/", ":")
}

// root returns the folder that a skill's or plugin's hooks and servers belong to, or "" for a lone file.
func (e *Extension) root() string {
	switch {
	case e.plugin != nil:
		return e.plugin.path
	case e.File == e.at && e.Kind == evidence.KindSkill:
		return ""
	}
	return e.path
}

// checkSkill refuses a link by which a stranger's skill would bring one of the user's files into a scan.
// A project may link to a whole skill elsewhere, as installers make it do.
func (inv *Inventory) checkSkill(e *Extension) error {
	bound := inv.bound
	switch {
	case bound != "":
	case e.plugin != nil:
		bound = e.plugin.path
	case e.Level == Project && (e.File == e.at || filepath.Base(fileio.Real(e.File)) != filepath.Base(e.File)):
		bound = fileio.Real(e.project)
	}
	return inv.checkLink(e.File, bound)
}

// checkLink refuses a path that a link leads out of a folder. With no folder, all is allowed.
func (inv *Inventory) checkLink(file, bound string) error {
	if bound == "" || paths.Within(fileio.Real(file), bound) {
		return nil
	}
	return fmt.Errorf("%s leaves its folder through a link, and is not read; if you trust what it links to, scan that",
		inv.relative(file))
}

// addNamedExtension adds the skill or plugin that a config of --from stands for, and reports whether there is one.
func (inv *Inventory) addNamedExtension(c *Config) bool {
	file := inv.Machine.abs(c.Path)
	p := &place{dir: filepath.Dir(file), project: c.Dir, client: c.Client}
	p.Level = string(c.Level)
	root, isManifest := manifestRoot(file)
	switch {
	case isManifest && isPlugin(root):
		p.dir = filepath.Dir(root)
		inv.addPlugin(p, root, nil)
	case skillFile(p.dir) == file:
		p.dir = filepath.Dir(p.dir)
		inv.addSkills(p, nil, filepath.Dir(file))
	case filepath.Ext(file) == ".md" && c.Doc.Root.First("name", "description") != nil:
		inv.addSkills(p, nil, file)
	default:
		return false
	}
	return true
}

// ownerOf returns the skill or plugin that brings a config, or nil.
func (inv *Inventory) ownerOf(c *Config) *Extension {
	if skill := inv.owners[inv.Machine.abs(c.Path)]; skill != nil || c.Level != Plugin && !c.Named {
		return skill
	}
	return cmp.Or(c.plugin, inv.owners[c.pluginRoot])
}
