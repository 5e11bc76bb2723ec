package agents

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/pathpattern"
)

// ConfinedIDs returns the names of the agents that `run --agent` knows.
func ConfinedIDs() (ids []string) {
	for _, c := range Clients() {
		if c.Confined != nil {
			ids = append(ids, c.Confined.ID)
		}
	}
	return ids
}

// ConfinedClient returns the agent that has such a name, or whose program has.
func ConfinedClient(id string) (*Client, error) {
	for _, c := range Clients() {
		if c.Confined != nil && (c.Confined.ID == id || slices.Contains(c.Programs, id)) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %.100q that belljar can confine; choose from %s",
		id, strings.Join(ConfinedIDs(), ", "))
}

// File is one of an agent's files, which need not exist.
type File struct {
	Path  string // on this machine
	Usual string // below the home, where no variable has moved it; with slashes
}

// Files returns what patterns that start with ~ name for a client.
func (m *Machine) Files(c *Client, patterns ...string) (files []File) {
	for _, pattern := range patterns {
		for _, one := range pathpattern.Expand(pattern) {
			base, rest := m.base(c, one)
			for _, found := range glob(base, rest, 0) {
				usual := strings.TrimPrefix(one, "~/")
				if strings.Contains(usual, "*") {
					usual = path.Join(path.Dir(usual), filepath.Base(found))
				}
				files = append(files, File{found, usual})
			}
		}
	}
	return files
}

// ManagedFolders returns the folders in which an organisation configures a client.
func (m *Machine) ManagedFolders(c *Client) (dirs []string) {
	for _, config := range slices.Concat(c.Configs, c.ListFiles) {
		if config.HoldsOn(m.OS) && strings.HasPrefix(config.Path, "/") {
			fixed, _, _ := strings.Cut(config.Path, "{")
			dirs = append(dirs, filepath.Join(m.Root, path.Dir(fixed)))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Keys returns the keys that lead to the entry in its config.
func (s *Server) Keys() []string { return s.path }

// HasWrittenSecret reports whether a secret stands in the entry itself.
func (inv *Inventory) HasWrittenSecret(s *Server) bool {
	return slices.ContainsFunc(inv.tokens(s, inv.redactedTarget(s)), func(t token) bool { return t.Written })
}

// OwnSettings returns the values of a setting, whose keys may be patterns, in those
// of a client's configs that cannot have come with a repository.
func (inv *Inventory) OwnSettings(c *Client, setting string) (values []string) {
	var nodes []*document.Node
	for _, config := range inv.Configs {
		if config.Client == c && (config.Level == User || config.Level == Managed) {
			nodes = append(nodes, config.Doc.Root)
		}
	}
	for key := range strings.SplitSeq(setting, "/") {
		var below []*document.Node
		for _, n := range nodes {
			for _, item := range n.All() {
				if matches, _ := path.Match(key, item.Key); matches {
					below = append(below, item)
				}
			}
		}
		nodes = below
	}
	for _, n := range nodes {
		values = append(values, n.Text)
	}
	return values
}
