package project

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Manifest is the part of a package.json that says how to install and start it.
type Manifest struct {
	Name            string
	Version         string
	Bin             any // a path, or paths by name
	Main            any
	Workspaces      any
	Scripts         map[string]any
	Dependencies    map[string]any
	DevDependencies map[string]any
}

// ReadManifest reads the package.json in dir. Fields of the wrong type are left empty.
func ReadManifest(fsys fs.FS, dir string) Manifest {
	var m Manifest
	_ = json.Unmarshal([]byte(text(fsys, dir, "package.json")), &m)
	return m
}

// Script returns the command of one of its scripts, or "".
func (m Manifest) Script(name string) string {
	command, _ := m.Scripts[name].(string)
	return command
}

// Programs returns the file of each of its programs, by name.
func (m Manifest) Programs() map[string]string {
	programs := map[string]string{}
	switch bin := m.Bin.(type) {
	case string:
		programs[path.Base(m.Name)] = path.Clean(bin)
	case map[string]any:
		for name, file := range bin {
			if file, ok := file.(string); ok {
				programs[path.Base(name)] = path.Clean(file)
			}
		}
	}
	return programs
}

// Needs returns the names of all that it depends on.
func (m Manifest) Needs() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(m.Dependencies)), maps.Keys(m.DevDependencies))
}

func readNode(fsys fs.FS, dir string) (program, mcp bool) {
	if !Has(fsys, dir, "package.json") {
		entry := NodeEntry(fsys, dir, "")
		return dir == "." && entry != "", speaksMCP(text(fsys, dir, entry))
	}
	m := ReadManifest(fsys, dir)
	workspace := m.Workspaces != nil || Has(fsys, dir, "pnpm-workspace.yaml")
	program = len(m.Programs()) > 0 ||
		!workspace && (m.Script("start") != "" || dir == "." && m.Main != nil || NodeEntry(fsys, dir, "") != "")
	if dir != "." && len(m.Programs()) == 0 && m.Script("start") == "" &&
		strings.Contains(text(fsys, dir, "package.json"), `"exports"`) {
		program = false // a library
	}
	return program, speaksMCP(m.Name+strings.Join(m.Needs(), " ")) ||
		!workspace && speaksMCP(text(fsys, dir, NodeEntry(fsys, dir, "")))
}

// NodeEntry returns the file, relative to dir, that starts a Node server: what
// its manifest names if that has been built, and else its TypeScript source.
func NodeEntry(fsys fs.FS, dir, bin string) string {
	m := ReadManifest(fsys, dir)
	programs := m.Programs()
	main, _ := m.Main.(string)
	named := []string{programs[bin], bin, programs[bestServerName(slices.Sorted(maps.Keys(programs)))]}
	for word := range strings.FieldsSeq(m.Script("start")) {
		if isNodeFile(word) {
			named = append(named, word)
		}
	}
	named = append(named, main)
	var sources []string
	named = slices.DeleteFunc(named, func(name string) bool { return name == "" })
	for _, name := range named {
		_, below, _ := strings.Cut(path.Clean(name), "/")
		stem := strings.TrimSuffix(below, path.Ext(below))
		sources = append(sources, "src/"+stem+".ts", stem+".ts")
	}
	top := glob(fsys, dir, "*")
	for _, folder := range []string{"dist", "build", ".", "src"} {
		for _, stem := range []string{"server", "index", "main"} {
			for _, ext := range []string{".js", ".mjs", ".cjs", ".ts", ".mts"} {
				if slices.Contains(top, folder) || folder == "." && slices.Contains(top, stem+ext) {
					sources = append(sources, path.Join(folder, stem+ext))
				}
			}
		}
	}
	if only := slices.DeleteFunc(top, func(name string) bool { return !isNodeFile(name) }); len(only) == 1 &&
		!strings.Contains(only[0], ".config.") {
		sources = append(sources, only[0])
	}
	return firstFile(fsys, dir, append(named, sources...)...)
}

func isNodeFile(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts"}, path.Ext(name))
}

// Workspace returns the folder, at or above dir, from which its dependencies are installed.
func Workspace(fsys fs.FS, dir string) string {
	for up := dir; ; up = path.Dir(up) {
		if Has(fsys, up, "pnpm-workspace.yaml") || ReadManifest(fsys, up).Workspaces != nil {
			return up
		}
		if up == "." || Has(fsys, up, "package-lock.json") {
			return dir
		}
	}
}

// WantsPNPM reports whether npm could not install a workspace.
func WantsPNPM(fsys fs.FS, workspace, dir string) bool {
	manifests := text(fsys, workspace, "package.json") + text(fsys, dir, "package.json")
	return Has(fsys, workspace, "pnpm-lock.yaml") && !Has(fsys, workspace, "package-lock.json") ||
		strings.Contains(manifests, `"workspace:`) || strings.Contains(manifests, `"catalog:`)
}

// Members returns the folder of each package below a workspace, by name.
func Members(fsys fs.FS, workspace string) map[string]string {
	members := map[string]string{}
	for _, pattern := range []string{"*/package.json", "*/*/package.json", "*/*/*/package.json"} {
		for _, file := range glob(fsys, workspace, pattern) {
			if member := path.Join(workspace, path.Dir(file)); !strings.Contains(file, "node_modules") {
				members[ReadManifest(fsys, member).Name] = member
			}
		}
	}
	return members
}

// BuildOrder returns dir after the workspace's packages that it depends on.
func BuildOrder(fsys fs.FS, workspace, dir string) []string {
	if workspace == dir {
		return []string{dir}
	}
	members := Members(fsys, workspace)
	var order []string
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		if dir == "" || seen[dir] {
			return
		}
		seen[dir] = true
		for _, name := range slices.Sorted(slices.Values(ReadManifest(fsys, dir).Needs())) {
			visit(members[name])
		}
		order = append(order, dir)
	}
	visit(dir)
	return order
}
