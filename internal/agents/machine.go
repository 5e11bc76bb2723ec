package agents

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Machine is where configs are looked for.
type Machine struct {
	OS   string
	Root string // put before the paths of managed configs
	Home string
	Dir  string // the working folder
	Env  map[string]string
}

// ThisMachine returns the machine as this process sees it.
func ThisMachine() *Machine {
	m := &Machine{OS: runtime.GOOS, Env: map[string]string{}}
	m.Home, _ = os.UserHomeDir()
	m.Dir, _ = os.Getwd()
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		m.Env[name] = value
	}
	return m
}

// location is a place with its folder filled in.
type location struct {
	client        *Client
	level         Level
	base, pattern string
}

// locations lists where to look on this machine, projects last, since a
// project may be the home.
func (m *Machine) locations() []location {
	var own, project []location
	projects := m.projects()
	for _, c := range Clients() {
		for _, p := range c.places {
			if p.systems != "" && !strings.Contains(p.systems, m.OS) {
				continue
			}
			for _, pattern := range alternatives(p.pattern) {
				if rest, ok := strings.CutPrefix(pattern, "./"); ok {
					for _, dir := range projects {
						project = append(project, location{c, p.level, dir, rest})
					}
				} else if base, rest := m.base(c, pattern); base != "" {
					own = append(own, location{c, p.level, base, rest})
				}
			}
		}
	}
	return append(own, project...)
}

// base splits a pattern into the folder that it starts in and the rest.
func (m *Machine) base(c *Client, pattern string) (base, rest string) {
	for _, mv := range c.moves {
		if rest, ok := strings.CutPrefix(pattern, mv.from); ok && m.Env[mv.variable] != "" {
			return m.abs(m.Env[mv.variable]), strings.TrimPrefix(mv.to+rest, "/")
		}
	}
	first, rest, _ := strings.Cut(pattern, "/")
	switch {
	case first == "":
		return m.Root + "/", rest
	case first[0] == '$' || first[0] == '%':
		return m.abs(m.Env[strings.Trim(first, "$%")]), rest
	case first == "APP" && m.OS == windows:
		return cmp.Or(m.Env["APPDATA"], m.inHome("AppData/Roaming")), rest
	case first == "APP" && m.OS == macOS:
		return m.inHome("Library/Application Support"), rest
	case first != "~" && filepath.IsAbs(m.Env["XDG_CONFIG_HOME"]):
		return m.Env["XDG_CONFIG_HOME"], rest
	case first != "~":
		return m.inHome(".config"), rest
	}
	return m.Home, rest
}

func (m *Machine) inHome(rest string) string {
	if m.Home == "" {
		return ""
	}
	return filepath.Join(m.Home, rest)
}

func (m *Machine) abs(file string) string { return m.absIn(m.Dir, file) }

func (m *Machine) absIn(dir, file string) string {
	switch {
	case file == "~" || strings.HasPrefix(file, "~/"):
		return m.inHome(file[1:])
	case file == "":
		return ""
	case filepath.IsAbs(file):
		return filepath.Clean(file)
	}
	return filepath.Join(dir, file)
}

// projects returns the working folder and, in a repository, those above it up to its root.
func (m *Machine) projects() []string {
	var dirs []string
	for dir := m.Dir; dir != m.Home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
	}
	return []string{m.Dir}
}

// alternatives spells out the {a,b} of a pattern.
func alternatives(pattern string) []string {
	end := strings.IndexByte(pattern, '}')
	if end < 0 {
		return []string{pattern}
	}
	start := strings.LastIndexByte(pattern[:end], '{')
	var all []string
	for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
		for _, spelled := range alternatives(pattern[:start] + choice + pattern[end+1:]) {
			if !slices.Contains(all, spelled) {
				all = append(all, spelled)
			}
		}
	}
	return all
}

// pluginDepth is how deep ** goes: marketplace, plugin and version.
const pluginDepth = 3

// glob returns the paths below base that a pattern may name. Unlike
// filepath.Glob, it takes no character of base for a wildcard.
func glob(base, pattern string, depth int) []string {
	star := strings.IndexByte(pattern, '*')
	if star < 0 {
		return []string{filepath.Join(base, pattern)}
	}
	start := strings.LastIndexByte(pattern[:star], '/') + 1
	dir := filepath.Join(base, pattern[:start])
	name, rest, _ := strings.Cut(pattern[start:], "/")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil
	}
	var found []string
	if name == "**" {
		found, rest = glob(dir, rest, 0), pattern[start:]
		if depth == pluginDepth || slices.ContainsFunc(entries, isPluginMark) {
			return found
		}
	}
	for _, e := range entries {
		if ok, _ := path.Match(name, e.Name()); ok && e.Name() != "node_modules" && e.Name() != ".git" && (rest == "" || !e.Type().IsRegular()) {
			found = append(found, glob(filepath.Join(dir, e.Name()), rest, depth+1)...)
		}
	}
	return found
}

func isPluginMark(e os.DirEntry) bool {
	return strings.HasPrefix(e.Name(), ".") && strings.HasSuffix(e.Name(), "-plugin")
}

// locate finds the client and level of a file that the user named: by where it
// is on this machine, or else by how its path ends.
func (m *Machine) locate(file string) (location, bool) {
	file = filepath.ToSlash(m.abs(file))
	for _, l := range m.locations() {
		if before, ok := cutPattern(file, l.pattern); ok && before == filepath.ToSlash(filepath.Clean(l.base)) {
			return l, true
		}
	}
	// An ending that a project shares with the home counts as the project's, which is trusted less.
	for _, level := range []Level{Project, Plugin, User} {
		for _, c := range Clients() {
			for _, p := range c.places {
				_, pattern, _ := strings.Cut(p.pattern, "/")
				if p.level != level || pattern == "" {
					continue
				}
				for _, pattern := range alternatives(pattern) {
					if before, ok := cutPattern(file, pattern); ok {
						return location{c, level, filepath.FromSlash(before), pattern}, true
					}
				}
			}
		}
	}
	return location{}, false
}

// cutPattern returns what stands before the end of a path that a pattern matches.
func cutPattern(file, pattern string) (before string, ok bool) {
	if head, tail, deep := strings.Cut(pattern, "**/"); deep {
		for depth := range pluginDepth + 1 {
			if before, ok := cutPattern(file, head+strings.Repeat("*/", depth)+tail); ok {
				return before, true
			}
		}
		return "", false
	}
	if pattern == "" {
		return file, true
	}
	at := len(file)
	for range strings.Count(pattern, "/") + 1 {
		if at = strings.LastIndexByte(file[:at], '/'); at < 0 {
			return "", false
		}
	}
	ok, _ = path.Match(pattern, file[at+1:])
	return cmp.Or(file[:at], "/"), ok
}
