package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/pathpattern"
)

// location is one expanded pattern of a client's, with its folder filled in.
type location struct {
	client        *Client
	level         Level
	base, pattern string
}

// locations lists where to look on this machine, projects last, since a
// project may be the home.
func (m *Machine) locations() []location { return m.locationsIn(m.projects()) }

func (m *Machine) locationsIn(projects []string) []location {
	var own, project []location
	for _, c := range Clients() {
		for _, config := range c.Configs {
			if !config.HoldsOn(m.OS) {
				continue
			}
			list := &own
			if Level(config.Level) == Project {
				list = &project
			}
			for _, pattern := range pathpattern.Expand(config.Path) {
				bases, rest := m.bases(c, pattern, projects)
				for _, base := range bases {
					*list = append(*list, location{c, Level(config.Level), base, rest})
				}
			}
		}
	}
	return append(own, project...)
}

// Protected returns the absolute paths at which agents look for their files on this machine, whether or
// not anything is there. The last name of one may hold a wildcard; what that matches now is listed too.
func (m *Machine) Protected() (files []string) {
	projects := m.projects()
	for _, c := range Clients() {
		for _, pattern := range c.Protected(m.OS) {
			// With the slash, a variable that moves a folder's files moves the folder too.
			bases, rest := m.bases(c, pattern+"/", projects)
			for _, base := range bases {
				files = append(append(files, filepath.Join(base, rest)), glob(base, strings.TrimSuffix(rest, "/"), 0)...)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// bases splits a pattern into the folders that it starts in, if any, and the rest.
func (m *Machine) bases(c *Client, pattern string, projects []string) (bases []string, rest string) {
	if rest, ok := strings.CutPrefix(pattern, "./"); ok {
		return projects, rest
	}
	if base, rest := m.base(c, pattern); base != "" {
		return []string{base}, rest
	}
	return nil, ""
}

// locate finds the client and level of a file that the user named: by where it
// is on this machine, or else by how its path ends.
func (m *Machine) locate(file string) (location, bool) {
	file = filepath.ToSlash(m.abs(file))
	for _, l := range m.locations() {
		if before, ok := pathpattern.Cut(file, l.pattern); ok && before == filepath.ToSlash(filepath.Clean(l.base)) {
			return l, true
		}
	}
	return locateByEnding(file)
}

func locateByEnding(file string) (location, bool) {
	// An ending that a project shares with the home counts as the project's, which is trusted less.
	for _, level := range []Level{Project, Plugin, User} {
		for _, c := range Clients() {
			for _, p := range c.Configs {
				_, pattern, _ := strings.Cut(p.Path, "/")
				if Level(p.Level) != level || pattern == "" {
					continue
				}
				for _, pattern := range pathpattern.Expand(pattern) {
					if before, ok := pathpattern.Cut(file, pattern); ok {
						return location{c, level, filepath.FromSlash(before), pattern}, true
					}
				}
			}
		}
	}
	return location{}, false
}
