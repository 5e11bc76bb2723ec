package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"belljar/internal/agents/document"
)

// Inventory is all that a set of configs starts.
type Inventory struct {
	Machine *Machine
	Configs []*Config
	Servers []*Server
	Hooks   []Hook
	// Extensions are the skills and plugins, each plugin before its skills.
	Extensions []*Extension
	// Broken holds the configs that were found but could not be read; each has Err set.
	Broken []*Config

	seen    map[string]bool
	owners  map[string]*Extension // by a skill's file and a plugin's folder, as they were found
	bundles []*Config             // the packed bundles that plugins name, unread
	bound   string                // the folder that was named to scan, which nothing may leave
	lists   map[string]*Inventory // see listFiles
	secrets []string              // the names of the secrets in the environment
}

// Load reads the named configs or, with none named, all that it finds. A named
// file that cannot be read is an error; one that was found is listed in Broken.
func Load(m *Machine, from []string) (*Inventory, error) { return m.load(from, true) }

// LoadConfigs is Load without the search for skills and plugins, for which a server's start should not wait.
func LoadConfigs(m *Machine, from []string) (*Inventory, error) { return m.load(from, false) }

func (m *Machine) load(from []string, withExtensions bool) (*Inventory, error) {
	inv := &Inventory{Machine: m, seen: map[string]bool{}, secrets: secretNames(m.Env)}
	for _, file := range from {
		if err := inv.addNamed(file); err != nil {
			return nil, err
		}
	}
	if len(from) == 0 {
		inv.discover(func(location) bool { return true })
		if withExtensions {
			inv.discoverExtensions(m.places(m.projects()))
		}
	}
	inv.finish()
	return inv, nil
}

// finish works out what depends on all the files together.
func (inv *Inventory) finish() {
	inv.applySettings()
	inv.nameExtensions()
	inv.nameHooks()
}

// discover reads the configs at the wanted locations.
func (inv *Inventory) discover(wanted func(location) bool) {
	var found []*Config
	for _, l := range inv.Machine.locations() {
		if !wanted(l) {
			continue
		}
		for _, file := range glob(l.base, l.pattern, 0) {
			found = append(found, inv.Machine.config(file, l))
		}
	}
	inv.addFound(found...)
}

// config prepares to read the file at a location.
func (m *Machine) config(file string, l location) *Config {
	c := &Config{Path: file, Client: l.client, Level: l.level, Dir: m.Dir}
	if l.level == Project {
		c.Dir = l.base
	}
	c.pluginRoot = filepath.Dir(m.abs(file))
	if root, isManifest := manifestRoot(m.abs(file)); isManifest {
		c.pluginRoot = root
	} else if filepath.Base(c.pluginRoot) == "hooks" {
		c.pluginRoot = filepath.Dir(c.pluginRoot)
	}
	return c
}

func (inv *Inventory) addNamed(file string) error {
	l, known := inv.Machine.locate(file)
	if !known {
		l.level = Other
	}
	c := inv.Machine.config(file, l)
	c.Named = true
	if inv.isRepeat(c) {
		return nil
	}
	switch err := c.read(); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no config %s; check the path, or leave out --from to find your agents' configs", file)
	case err != nil:
		return err
	}
	if !known {
		c.Client, known = byShape(c.Doc.Root)
	}
	if err := inv.add(c); err != nil {
		return err
	}
	if !inv.addNamedExtension(c) && !known && !c.understood {
		return unknownFormat(c)
	}
	return nil
}

func unknownFormat(c *Config) error {
	if c.Doc.Root.Get("tools", "0", "name") != nil || c.Doc.Root.Get("result", "tools") != nil {
		return fmt.Errorf("%s is a list of tools, not an agent's config; name it as a target: belljar scan %[1]s", c.Path)
	}
	return fmt.Errorf("%s is in an unknown format: it has none of the keys under which agents keep servers "+
		"(mcpServers, servers, mcp_servers, context_servers, mcp, extensions); name an agent's config", c.Path)
}

// addFound reads those of the configs that exist.
func (inv *Inventory) addFound(configs ...*Config) {
	configs = slices.DeleteFunc(configs, func(c *Config) bool {
		_, err := os.Stat(c.Path)
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || inv.isRepeat(c) ||
			inv.bound == "" && isStalePlugin(c)
	})
	Each(len(configs), func(i int) {
		c := configs[i]
		c.foreign = inv.bound != ""
		if c.Err = inv.checkLink(c.Path, inv.bound); c.Err == nil {
			c.Err = c.read()
		}
	})
	for _, c := range configs {
		if c.Err == nil {
			c.Err = inv.add(c)
		}
		if c.Err != nil {
			inv.Broken = append(inv.Broken, c)
		}
	}
}

// isRepeat reports whether a file was met before, as where the project is the home.
func (inv *Inventory) isRepeat(c *Config) bool {
	file := inv.Machine.abs(c.Path)
	repeat := inv.seen[file]
	inv.seen[file] = true
	return repeat
}

// isStalePlugin recognises a version of a plugin that an update has left behind.
func isStalePlugin(c *Config) bool {
	if c.Level != Plugin {
		return false
	}
	_, err := os.Lstat(filepath.Join(c.pluginRoot, ".orphaned_at"))
	return err == nil
}

func (inv *Inventory) add(c *Config) error {
	if c.isBundle() {
		inv.Configs, inv.Servers = append(inv.Configs, c), append(inv.Servers, c.bundleServer(inv.Machine.OS))
		return nil
	}
	servers, err := c.servers()
	if err != nil {
		return err
	}
	hooks, err := c.hooks()
	if err != nil {
		return err
	}
	inv.Configs = append(inv.Configs, c)
	inv.Servers = append(inv.Servers, servers...)
	inv.Hooks = append(inv.Hooks, hooks...)
	inv.addIncluded(c)
	return nil
}

// byShape picks the client whose keys a file has.
func byShape(root *document.Node) (c *Client, known bool) {
	for _, own := range []bool{true, false} {
		for _, c := range Clients() {
			// A key that holds servers tells more than one that holds a setting.
			if slices.ContainsFunc(c.Marks, func(mark string) bool {
				n := root.Get(strings.Split(mark, "/")...)
				return n != nil && slices.Contains(c.Sections, mark) == own && (!own || isServerMap(mark, n))
			}) {
				return c, true
			}
		}
	}
	return unknownClient(), len(root.All()) == 0 && (root.Is(document.Map) || root.Is(document.Null))
}
