package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/vcs"
)

// LoadShared reads what the project gives everyone who works on it. It leaves out the user's own
// configs, and those such as settings.local.json, unless they were committed after all.
func LoadShared(m *Machine) *Inventory {
	inv := &Inventory{Machine: m, seen: map[string]bool{}, secrets: secretNames(m.Env)}
	if fileio.Real(m.Dir) != fileio.Real(m.Home) {
		inv.discover(func(l location) bool {
			isLocal := strings.Contains(filepath.Base(l.pattern), ".local.")
			return l.level == Project && (!isLocal || slices.ContainsFunc(glob(l.base, l.pattern, 0), vcs.Tracked))
		})
		inv.discoverExtensions(slices.DeleteFunc(m.places(m.projects()), func(p *place) bool {
			return Level(p.Level) != Project
		}))
	}
	inv.finish()
	return inv
}

// ProjectRoot returns the top folder of the project, and whether that is a repository's.
func (m *Machine) ProjectRoot() (root string, isRepository bool) {
	dirs := m.projects()
	root = dirs[len(dirs)-1]
	return root, !homedir.IsIn(root) && fileio.Exists(root, ".git")
}
