package project

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"

	"belljar/internal/base/lazy"
	"belljar/internal/base/pyreq"
)

// Requirements are what a Python project needs from the index.
type Requirements struct {
	Python  string
	Run     []string
	Build   []string // empty where it has nothing to build
	Locked  []string // NAME==VERSION, from its lock file
	Paths   []string // folders to import from, relative to the tree
	LeftOut []string // those that name a path or URL, which would run code while the network is on
}

var (
	setupRequires = lazy.Regexp(`(?s)install_requires *= *\[(.*?["'][\s#,]*)\]`)
	quoted        = lazy.Regexp(`"([^"]+)"|'([^']+)'`)
	sdkImport     = lazy.Regexp(`(?m)^(?:from|import) (mcp|fastmcp)\b`)
)

// nameOf returns the package that a requirement names, or "" for one that is not from an index.
func nameOf(requirement string) string {
	r, _ := pyreq.Parse(requirement)
	return pypi.CanonPackageName(r.Name)
}

// ReadRequirements reads those of the project in dir, and of the projects in the same tree that it needs.
func ReadRequirements(fsys fs.FS, dir string, extras []string) Requirements {
	p := readPyproject(fsys, dir)
	r := Requirements{Python: p.Project.Python, Locked: locked(fsys, dir)}
	if len(p.System.Requires) > 0 || Has(fsys, dir, "setup.py") {
		r.Build = BuildRequirements(fsys, dir)
	}
	members := map[string]string{}
	for _, pattern := range []string{"pyproject.toml", "*/pyproject.toml", "*/*/pyproject.toml"} {
		for _, file := range glob(fsys, ".", pattern) {
			members[NormalName(readPyproject(fsys, path.Dir(file)).Project.Name)] = path.Dir(file)
		}
	}
	for queue := []string{dir}; len(queue) > 0; queue, extras = queue[1:], nil {
		r.Paths = append(r.Paths, path.Join(queue[0], "src"), queue[0])
		for _, line := range declared(fsys, queue[0], extras) {
			switch name := nameOf(line); {
			case name == "":
				r.LeftOut = append(r.LeftOut, line)
			case members[name] == "":
				r.Run = append(r.Run, line)
			case !slices.Contains(r.Paths, members[name]) && !slices.Contains(queue, members[name]):
				queue = append(queue, members[name])
			}
		}
	}
	return r
}

// BuildRequirements returns what the project's build back end needs, by name only.
func BuildRequirements(fsys fs.FS, dir string) []string {
	requires := slices.DeleteFunc(readPyproject(fsys, dir).System.Requires, func(r string) bool { return nameOf(r) == "" })
	if len(requires) == 0 {
		requires = []string{"setuptools"}
	}
	if slices.ContainsFunc(requires, func(r string) bool { return strings.HasPrefix(r, "setuptools") }) {
		requires = append(requires, "wheel")
	}
	return requires
}

// declared returns the requirement lines of the first place that has any.
func declared(fsys fs.FS, dir string, extras []string) []string {
	p := readPyproject(fsys, dir)
	lines := p.Project.Dependencies
	for _, extra := range append([]string{"mcp", "server"}, extras...) {
		lines = append(lines, p.Project.Optional[extra]...)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Tool.Poetry.Dependencies)) {
		if name != "python" {
			lines = append(lines, poetryRequirement(name, p.Tool.Poetry.Dependencies[name]))
		}
	}
	if len(lines) == 0 {
		lines = withoutSelf(pyreq.Read(path.Join(dir, "requirements.txt"), func(name string) (string, bool) {
			return text(fsys, name), Has(fsys, name)
		}))
	}
	if len(lines) > 0 {
		return lines
	}
	code := text(fsys, dir, mainFile(fsys, dir))
	if list := setupRequires().FindStringSubmatch(text(fsys, dir, "setup.py")); list != nil {
		for _, m := range quoted().FindAllStringSubmatch(list[1], -1) {
			lines = append(lines, m[1]+m[2])
		}
		return lines
	}
	if h, _ := readHeader(code); len(h.Dependencies) > 0 {
		return h.Dependencies
	}
	// Of a bare script's imports, only the SDKs are sure to be packages of the same name.
	if m := sdkImport().FindStringSubmatch(code); m != nil {
		return []string{m[1]}
	}
	return nil
}

// withoutSelf drops the entries that ask for the project itself, which runs from its source.
func withoutSelf(entries []string) []string {
	return slices.DeleteFunc(entries, func(e string) bool { return e == "." || e == "-e ." || e == "--editable ." })
}

// locked returns the versions in the nearest uv.lock or poetry.lock, but for
// packages that it holds in several versions.
func locked(fsys fs.FS, dir string) []string {
	for dir != "." && !Has(fsys, dir, "uv.lock") && !Has(fsys, dir, "poetry.lock") {
		dir = path.Dir(dir)
	}
	var lock struct {
		Package []struct{ Name, Version string }
	}
	_ = toml.Unmarshal([]byte(text(fsys, dir, firstFile(fsys, dir, "uv.lock", "poetry.lock"))), &lock)
	count := map[string]int{}
	for _, p := range lock.Package {
		count[p.Name]++
	}
	var pins []string
	for _, p := range lock.Package {
		pin := p.Name + "==" + p.Version
		if r, ok := pyreq.Parse(pin); ok && r.Name == p.Name && r.Version == p.Version && count[p.Name] == 1 {
			pins = append(pins, pin)
		}
	}
	return pins
}
