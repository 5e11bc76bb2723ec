package agents

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Listed is a plugin that a marketplace lists, and that lies in a repository of its own.
type Listed struct {
	// Repository is where it lies, under the plugin's name. It has Err or Skip set if it cannot be fetched.
	Repository target.Target
	entry      *Config
}

// addMarketplaces adds the plugins that a folder's marketplaces keep in it, and returns the others.
func (inv *Inventory) addMarketplaces(root string) (elsewhere []Listed) {
	for _, client := range Clients() {
		for _, name := range client.Marketplaces {
			c := &Config{Path: filepath.Join(root, name), Client: client}
			if !fileio.Exists(c.Path) {
				continue
			}
			if c.Err = inv.checkLink(c.Path, inv.bound); c.Err == nil {
				c.Err = c.read()
			}
			// With no folder of an agent around it, the name may be another program's.
			if path.Dir(name) == "." && (c.Err != nil || c.Doc.Root.Get("plugins", "0", "source") == nil) {
				continue
			}
			if c.Err != nil {
				inv.Broken = append(inv.Broken, c)
				continue
			}
			for _, n := range c.Doc.Root.Get("plugins").All() {
				for _, l := range inv.addListed(root, c, n) {
					if !slices.ContainsFunc(elsewhere, l.repeats) {
						elsewhere = append(elsewhere, l)
					}
				}
			}
		}
	}
	return elsewhere
}

// repeats reports whether a plugin adds nothing to another, as where the marketplaces of several agents list it.
func (l Listed) repeats(other Listed) bool {
	a, b := l.Repository, other.Repository
	return a.Name == b.Name && a.Label == b.Label && a.Subdir == b.Subdir &&
		!slices.ContainsFunc([]string{"skills", "hooks", "mcpServers", languageServers, monitors, "experimental"},
			func(key string) bool {
				return !document.Equal(l.entry.Doc.Root.Get(key), other.entry.Doc.Root.Get(key))
			})
}

// addListed adds one plugin of a marketplace, or returns it if it lies elsewhere.
func (inv *Inventory) addListed(root string, market *Config, n *document.Node) []Listed {
	entry := &Config{Path: market.Path, Client: market.Client, Doc: &document.Document{Root: n}, foreign: true}
	source, name := n.Get("source"), cmp.Or(namePart(n.Get("name").Value()), "plugin")
	refuse := func(t target.Target, err error) []Listed {
		if t.Name, t.Label = name, cmp.Or(t.Label, inv.relative(market.Path)); err != nil {
			t.Kind, t.Err = target.Plugin, fmt.Errorf("%s: line %d: %w", inv.relative(market.Path), n.Line, err)
		}
		return []Listed{{t, entry}}
	}
	if kind := source.Get("source").Value(); kind != "local" && source.Is(document.Map) ||
		strings.Contains(source.Value(), "://") {
		return refuse(repositoryOf(source))
	}
	written := cmp.Or(source.Value(), source.Get("path").Value())
	dir, err := inv.inPlugin(root, written)
	if base := market.Doc.Root.Get("metadata", "pluginRoot").Value(); err == nil && base != "" && !fileio.IsDir(dir) {
		dir, err = inv.inPlugin(root, path.Join(base, written))
	}
	if err == nil && (written == "" || !fileio.IsDir(dir)) {
		err = fmt.Errorf("there is no folder %.200q; correct the plugin's source", secret.Mask(written))
	}
	if err != nil {
		return refuse(target.Target{}, err)
	}
	inv.addPlugin(&place{dir: root, project: inv.Machine.Dir, client: market.Client}, dir, entry)
	return nil
}

// repositoryOf reads a source that is not a folder. A stranger wrote it, so it cannot
// name a repository on this machine.
func repositoryOf(source *document.Node) (target.Target, error) {
	kind, address := source.Get("source").Value(), cmp.Or(source.Value(), source.First("url", "repo").Value())
	switch {
	case kind != "" && kind != "github" && kind != "url" && kind != "git" && kind != "git-subdir":
		return target.Target{Kind: target.Plugin,
			Skip: fmt.Sprintf("its source is of the kind %.40q, which belljar does not fetch; "+
				"download the plugin, and scan its folder or archive", secret.Mask(kind))}, nil
	case !strings.Contains(address, ":") && strings.Count(address, "/") == 1 && !strings.HasPrefix(address, "."):
		address = "https://github.com/" + address
	case !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "git@") &&
		!strings.HasPrefix(address, "ssh://"):
		return target.Target{},
			errors.New("its source is no https or ssh address of a repository; clone it yourself, and scan the folder")
	}
	if ref := source.First("sha", "ref").Value(); ref != "" {
		address += "#" + ref
	}
	t, err := target.Parse("git:" + address)
	if t.Subdir = path.Join(".", source.Get("path").Value()); err == nil && !filepath.IsLocal(t.Subdir) {
		err = fmt.Errorf("the path %.200q leaves the repository; correct the plugin's source", secret.Mask(t.Subdir))
	}
	return t, err
}
