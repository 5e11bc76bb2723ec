package agents

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/words"
)

// Config is one file of an agent.
type Config struct {
	Path   string
	Client *Client
	Level  Level
	Named  bool   // given with --from
	Dir    string // the folder in which the agent starts its servers
	Data   []byte // the bytes that were read
	Doc    *document.Document
	Err    error

	plugin     *Extension // that brings it, where that was known before it was read
	pluginRoot string
	included   []include // files that a plugin's manifest points to
	holds      string    // of a plugin's file that has no key above its entries: lspServers or monitors
	foreign    bool      // it came with a folder that was named to scan
	understood bool      // it has a key that holds servers or hooks
}

func (c *Config) read() (err error) {
	if c.Data, err = fileio.Read(c.Path, document.MaxSize); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; run belljar as the file's owner", err)
	} else if err != nil {
		return fmt.Errorf("%w; a config is one JSON, TOML or YAML file", err)
	}
	data := c.Data
	// Few skills name servers or hooks, so the others are not parsed. An escape could spell either key.
	if head, _, _ := bytes.Cut(data, []byte("\n---")); filepath.Ext(c.Path) == ".md" && !c.Named &&
		!words.ContainsAny(string(head), "mcpServers", "hooks", `\`) {
		data = nil
	}
	if c.Doc, err = document.Parse(c.Path, data); err != nil {
		return c.errorAt(err)
	}
	return nil
}

// isStrangers reports whether a file may be anyone's, and so gets none of the user's secrets.
func (c *Config) isStrangers() bool { return c.Level == Project || c.foreign }

func (c *Config) errorAt(err error) error {
	return fmt.Errorf("%s: %w; correct the file, and try again", c.Path, err)
}

// sections returns where to look for servers. A file that the user named is
// read by its shape, whoever's it seems to be.
func (c *Config) sections() []string {
	all := slices.Clone(c.Client.Sections)
	if c.Named {
		for _, other := range Clients() {
			for _, s := range other.Sections {
				if !slices.Contains(all, s) {
					all = append(all, s)
				}
			}
		}
	}
	return all
}

// servers reads every entry, in the file's order.
func (c *Config) servers() ([]*Server, error) {
	root := c.Doc.Root
	if c.holds != "" {
		return nil, nil
	}
	if !root.Is(document.Map) && !root.Is(document.Null) && !c.Named {
		return nil, c.errorAt(errors.New("it holds no map of settings"))
	}
	var servers []*Server
	for _, s := range c.sections() {
		for _, path := range sectionPaths(s, root) {
			if s == "managedMcpServers" && c.Level != Managed && !c.Named ||
				s == "" && (c.understood || !c.Named && !c.mayBeBare()) {
				continue
			}
			found, err := c.section(path)
			if err != nil {
				return nil, c.errorAt(err)
			}
			servers = append(servers, found...)
		}
	}
	if n := root.Get("mcp", "serverCommand"); n.Value() != "" {
		servers = append(servers, &Server{Name: "mcp", Config: c, node: n, Transport: "stdio", Command: n.Text})
	}
	slices.SortStableFunc(servers, func(a, b *Server) int { return document.Compare(a.node, b.node) })
	return servers, nil
}

// mayBeBare reports whether a file's name allows a map of servers with no key above it.
func (c *Config) mayBeBare() bool {
	return strings.HasSuffix(c.Path, "mcp.json") || filepath.Base(filepath.Dir(c.Path)) == "mcpServers" ||
		c.Level == Plugin && !c.isManifest() && filepath.Base(c.Path) != "settings.json" && filepath.Ext(c.Path) != ".md"
}

// sectionPaths returns the paths in a file that a section stands for.
func sectionPaths(s string, root *document.Node) [][]string {
	if s == "" {
		return [][]string{nil}
	}
	path := strings.Split(s, "/")
	at := slices.Index(path, "*")
	if at < 0 {
		return [][]string{path}
	}
	var paths [][]string
	for _, project := range root.Get(path[:at]...).All() {
		paths = append(paths, slices.Concat(path[:at], []string{project.Key}, path[at+1:]))
	}
	return paths
}

// section reads the servers at a path.
func (c *Config) section(path []string) ([]*Server, error) {
	n, key := c.Doc.Root.Get(path...), ""
	if len(path) > 0 {
		key = path[len(path)-1]
	}
	switch {
	case key == "" && n.Get("command").Is(document.String) && filepath.Base(filepath.Dir(c.Path)) == "mcpServers":
		c.understood = true
		return []*Server{c.server(strings.TrimSuffix(filepath.Base(c.Path), filepath.Ext(c.Path)), n, nil)}, nil
	case n == nil || !isServerMap(key, n):
		return nil, nil
	}
	c.understood = true
	if c.isManifest() && !n.Is(document.Map) {
		var servers []*Server
		for _, inline := range c.inlineOrIncluded(n, "") {
			for _, item := range inline.All() {
				servers = append(servers,
					c.server(item.Key, item, []string{key, strconv.Itoa(slices.Index(n.All(), inline)), item.Key}))
			}
		}
		return servers, nil
	}
	if n.Is(document.String) || n.Is(document.Scalar) {
		return nil, fmt.Errorf("line %d: %s is not a map of servers", n.Line, key)
	}
	var servers []*Server
	for i, item := range n.All() {
		name, at := item.Key, append(slices.Clip(path), item.Key)
		if n.Is(document.List) {
			name, at[len(path)] = cmp.Or(item.First("name", "uses").Value(), "#"+strconv.Itoa(i+1)), strconv.Itoa(i)
			// A subagent lists the name of a server that it uses, or a map of one name to its entry.
			if len(item.All()) == 1 && looksLikeServer(item.All()[0]) {
				item = item.All()[0]
				name, at = item.Key, append(at, item.Key)
			} else if item.Is(document.String) && filepath.Ext(c.Path) == ".md" {
				continue
			}
		}
		if isServer(key, item) {
			servers = append(servers, c.server(name, item, at))
		}
	}
	return servers, nil
}

// isServerMap tells a map of servers from whatever else a common word may name.
func isServerMap(key string, n *document.Node) bool {
	switch key {
	case "":
		return n.Is(document.Map) && slices.ContainsFunc(n.All(), hasTarget) &&
			!slices.ContainsFunc(n.All(), func(item *document.Node) bool { return !item.Is(document.Map) && !isComment(item) })
	case "mcp", "extensions":
		return n.Is(document.Map) && (len(n.All()) == 0 || slices.ContainsFunc(n.All(), looksLikeServer) ||
			slices.ContainsFunc(n.Get("servers").All(), func(s *document.Node) bool {
				return s.Get("command").Is(document.List)
			}))
	case "servers":
		return (n.Is(document.Map) || n.Is(document.Null)) && !looksLikeServer(n)
	}
	return true
}

// isServer leaves out what stands among servers but is none.
func isServer(section string, item *document.Node) bool {
	switch item.Get("type").Value() {
	case "builtin", "platform", "frontend", "inline_python":
		return section != "extensions"
	}
	return !isComment(item) && (section != "mcp" || looksLikeServer(item) || item.Get("enabled") != nil)
}

// isComment recognises a key that is used as a comment.
func isComment(item *document.Node) bool {
	return item.Key != "" && strings.ContainsAny(item.Key[:1], "$_/#") && !item.Is(document.Map)
}

func hasTarget(n *document.Node) bool {
	target := n.First("command", "cmd", "url", "uri", "serverUrl", "httpUrl")
	return target != nil && (!target.Is(document.Map) || target.Get("path") != nil)
}

func looksLikeServer(n *document.Node) bool { return hasTarget(n) || n.Get("type").Is(document.String) }

// isManifest reports whether a file's keys may name other files in place of servers and hooks.
func (c *Config) isManifest() bool {
	return filepath.Base(c.Path) == openManifest || filepath.Base(c.Path) == "marketplace.json"
}
