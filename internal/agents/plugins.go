package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/pathpattern"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// openManifest is the manifest of the Agent Plugins specification. Other programs use its name too.
const openManifest = "plugin.json"

// include is a file that a plugin's manifest points to.
type include struct {
	path  string
	holds string // see Config
	line  int
}

// manifestRoot returns the folder of which a file is the plugin manifest or the marketplace, if it is named like one.
func manifestRoot(file string) (root string, ok bool) {
	root = file
	for _, c := range Clients() {
		for _, name := range slices.Concat(c.Manifests, c.Marketplaces) {
			if dir, found := strings.CutSuffix(file, filepath.FromSlash("/"+name)); found && len(dir) < len(root) {
				root, ok = dir, true
			}
		}
	}
	return root, ok
}

// peek returns what a file holds, or nil if it cannot be read.
func peek(file string) *document.Node {
	c := &Config{Path: file, Named: true}
	if c.read() != nil {
		return nil
	}
	return c.Doc.Root
}

// manifests returns a folder's plugin manifests, unread. A plugin for several agents has several.
func manifests(root string) (found []*Config) {
	for _, c := range Clients() {
		for _, name := range c.Manifests {
			if file := filepath.Join(root, name); fileio.Exists(file) && (name != openManifest || isOpenManifest(file)) {
				found = append(found, &Config{Path: file, Client: c})
			}
		}
	}
	return found
}

func isOpenManifest(file string) bool {
	n, root := peek(file), filepath.Dir(file)
	return strings.Contains(n.Get("$schema").Value(), "agent-plugins") || n.Get("name").Is(document.String) &&
		(n.First("skills", "agents", "mcpServers", languageServers) != nil || n.Get("hooks").Is(document.String) ||
			hasPluginFolders(root) ||
			hasAny(root, "skills", "mcp.json", ".mcp.json"))
}

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fileio.Exists(dir, name) })
}

func isPlugin(root string) bool { return len(manifests(root)) > 0 }

// hasPluginFolders recognises a plugin that has no manifest. Skills alone make none.
func hasPluginFolders(root string) bool {
	return peek(filepath.Join(root, "hooks/hooks.json")).Get("hooks").Is(document.Map) ||
		peek(filepath.Join(root, "hooks.json")).Get("hooks").Is(document.Map) ||
		hasAny(root, ".lsp.json", catalog.PluginMonitors) ||
		len(describedPrompts(root, "commands")) > 0 || len(describedPrompts(root, "agents")) > 0
}

// describedPrompts returns the Markdown files of a folder whose front matter shows that
// they are prompts, and not a manual.
func describedPrompts(root, folder string) []string {
	return slices.DeleteFunc(promptFiles(filepath.Join(root, folder), 1), func(file string) bool {
		return filepath.Ext(file) != ".md" || peek(file).First("description", "allowed-tools") == nil
	})
}

// pluginFolders returns the plugins that are installed below a folder.
func pluginFolders(dir string, depth int) (found []string) {
	for _, child := range children(dir) {
		// Gemini CLI links an extension by a note in its place.
		if note := peek(filepath.Join(child, ".gemini-extension-install.json")); note.Get("type").Value() == "link" {
			child = note.Get("source").Value()
		}
		switch {
		case !fileio.IsDir(child) || fileio.Exists(child, ".orphaned_at"):
		case isPlugin(child) || depth == 1 && (hasPluginFolders(child) ||
			hasAny(child, "skills", "commands", "agents", "SKILL.md", "POWER.md", ".mcp.json", "mcp.json")):
			found = append(found, child)
		case depth > 1:
			found = append(found, pluginFolders(child, depth-1)...)
		}
	}
	return found
}

// addPlugin adds a plugin and its parts. entry is what a marketplace says of it, or nil.
func (inv *Inventory) addPlugin(p *place, root string, entry *Config) {
	if entry == nil && inv.owners[root] != nil {
		return
	}
	own := *p
	own.Level, own.Holds = string(Plugin), catalog.Skills
	declared := manifests(root)
	if len(declared) > 0 && (inv.bound != "" && entry == nil || p.client.Name == Unknown) {
		own.client = declared[0].Client
	}
	e := inv.newExtension(&own, evidence.KindPlugin, root)
	inv.owners[root] = e
	if p.Depth > 2 && filepath.Dir(filepath.Dir(filepath.Dir(root))) == p.dir {
		e.Name = filepath.Base(filepath.Dir(root)) // the folder itself is named for the version
	}
	if err := inv.checkLink(root, inv.bound); err != nil {
		e.Error, e.path = err.Error(), e.at
		return
	}
	var says []*document.Node
	if entry != nil {
		says = append(says, entry.Doc.Root)
	}
	for _, c := range declared {
		if inv.checkLink(c.Path, inv.bound) == nil {
			says = append(says, peek(c.Path))
		}
	}
	if len(declared) > 0 {
		e.File = declared[0].Path
	}
	for _, n := range slices.Backward(says) {
		e.Name = cmp.Or(namePart(n.Get("name").Value()), e.Name)
		for _, option := range n.Get("userConfig").All() {
			e.options = append(e.options, option.Key)
		}
	}
	inv.addPluginConfigs(e, declared, entry)
	inv.addPluginSkills(&own, e, says, entry != nil && root == p.dir)
}

// addPluginConfigs reads the files in which a plugin names its servers and hooks.
func (inv *Inventory) addPluginConfigs(e *Extension, configs []*Config, entry *Config) {
	for _, files := range [][2]string{
		{catalog.PluginConfigs, ""}, {catalog.PluginLanguageServers, languageServers}, {catalog.PluginMonitors, monitors},
	} {
		for _, name := range pathpattern.Expand(files[0]) {
			configs = append(configs, &Config{Path: filepath.Join(e.at, name), holds: files[1]})
		}
	}
	for _, folder := range []string{"commands", "agents"} {
		for _, file := range promptFiles(filepath.Join(e.at, folder), maxPlaceDepth) {
			if filepath.Ext(file) == ".md" {
				configs = append(configs, &Config{Path: file})
			}
		}
	}
	dir := e.project
	if inv.bound != "" {
		dir = e.at // it is not installed for any project yet
	}
	adopt := func(c *Config) {
		if c.Client == nil || inv.bound == "" {
			c.Client = e.client
		}
		c.Level, c.Dir, c.pluginRoot, c.plugin = Plugin, dir, e.at, e
	}
	for _, c := range configs {
		adopt(c)
	}
	inv.addFound(configs...)
	if entry != nil {
		adopt(entry)
		if entry.Err = inv.add(entry); entry.Err != nil {
			inv.Broken = append(inv.Broken, entry)
		}
	}
}

// addPluginSkills adds the skills that a plugin's manifests list, and those in its default folder.
// Plugins that share their marketplace's folder have only those that they list.
func (inv *Inventory) addPluginSkills(p *place, e *Extension, says []*document.Node, shared bool) {
	var dirs []string
	for _, n := range says {
		for _, item := range oneOrMany(n.Get("skills")) {
			if dir, err := inv.inPlugin(e.at, item.Value()); err != nil {
				inv.Broken = append(inv.Broken, &Config{
					Path: e.File, Client: e.client, plugin: e, Err: fmt.Errorf("%s: line %d: %w", e.File, item.Line, err),
				})
			} else if item.Value() != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	if !shared || len(dirs) == 0 {
		dirs = append(dirs, filepath.Join(e.at, "skills"))
	}
	if skillFile(e.at) != "" && !fileio.IsDir(e.at, "skills") {
		dirs = append(dirs, e.at)
	}
	for _, dir := range dirs {
		if skillFile(filepath.Dir(dir)) == dir {
			dir = filepath.Dir(dir)
		}
		if skillFile(dir) != "" {
			inv.addSkills(p, e, dir)
		} else {
			inv.addSkills(p, e, skillFolders(dir, maxPlaceDepth)...)
		}
	}
	if skill := inv.owners[skillFile(e.at)]; skill != nil && skill.plugin == e {
		skill.Name = e.Name // its folder may be named for a version
	}
}

func oneOrMany(n *document.Node) []*document.Node {
	if n.Is(document.List) || n.Is(document.Null) {
		return n.All()
	}
	return []*document.Node{n}
}

// inPlugin resolves a path that a plugin or a marketplace gives, which must stay in its folder.
func (inv *Inventory) inPlugin(root, written string) (string, error) {
	path := strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", ".", "${PLUGIN_ROOT}", ".", `\`, "/").Replace(written)
	if path != "" && !filepath.IsLocal(path) {
		return "", fmt.Errorf("the path %.200q leaves the folder, and is not read; keep all of a plugin inside its folder",
			secret.Mask(written))
	}
	path = filepath.Join(root, path)
	if !fileio.Exists(path) || paths.Within(fileio.Real(path), cmp.Or(inv.bound, fileio.Real(root))) {
		return path, nil
	}
	return "", inv.checkLink(path, cmp.Or(inv.bound, fileio.Real(root)))
}

// inlineOrIncluded returns the maps among the values of a manifest's key, and notes the files that the others name.
func (c *Config) inlineOrIncluded(n *document.Node, holds string) (inline []*document.Node) {
	for _, item := range oneOrMany(n) {
		if item.Is(document.Map) {
			inline = append(inline, item)
		} else if item.Value() != "" {
			c.included = append(c.included, include{item.Text, holds, item.Line})
		}
	}
	return inline
}

// addIncluded reads the files that a manifest points to.
func (inv *Inventory) addIncluded(c *Config) {
	for _, in := range c.included {
		next := &Config{
			Client: c.Client, Level: Plugin, Dir: c.Dir, pluginRoot: c.pluginRoot, plugin: c.plugin, holds: in.holds,
		}
		var err error
		if next.Path = in.path; strings.Contains(in.path, "://") {
			inv.bundles = append(inv.bundles, next)
		} else if next.Path, err = inv.inPlugin(c.pluginRoot, in.path); err != nil {
			next.Path, next.Err = c.Path, fmt.Errorf("%s: line %d: %w", c.Path, in.line, err)
			inv.Broken = append(inv.Broken, next)
		} else if target.IsBundleFile(next.Path) {
			inv.bundles = append(inv.bundles, next)
		} else if !fileio.IsDir(next.Path) {
			inv.addFound(next)
		}
	}
}

// pluginData returns the folder in which a plugin keeps its state.
func (m *Machine) pluginData(root string) string {
	return m.inHome(".claude/plugins/data/" + filepath.Base(root))
}
