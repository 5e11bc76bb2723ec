package target

import (
	"path/filepath"
	"slices"

	"belljar/internal/evidence"
)

// Plugin is a folder that brings an agent skills, commands, hooks and servers. Its skills, hooks and servers
// are targets of their own. The plugin's target stands for all its other files.
const Plugin Kind = "plugin"

type pluginKind struct{ defaults }

func (pluginKind) traits() Traits {
	return Traits{kind: Plugin, usage: "a plugin", NeedsWall: true, Extension: evidence.KindPlugin}
}

// claims takes only a manifest. A folder may hold a server as well, so it stays a Directory until it is searched.
func (pluginKind) claims(path string, isDir bool) bool {
	return !isDir &&
		slices.Contains([]string{"plugin.json", "marketplace.json", "gemini-extension.json"}, filepath.Base(path))
}

func (pluginKind) name(t *Target) string { return filepath.Base(t.Path) }
