package project

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"

	"belljar/internal/base/lazy"
)

var (
	setupScript = lazy.Regexp(`["']([\w.-]+) *= *([\w.]+:[\w.]+)["']`)
	entryPoint  = lazy.Regexp(`^([\w.]+) *: *(\w+)([\w.]*)`)
)

// pyproject is the part of a pyproject.toml that says what to install and run.
type pyproject struct {
	System struct {
		Requires []string
	} `toml:"build-system"`
	Project struct {
		Name         string
		Python       string `toml:"requires-python"`
		Dependencies []string
		Optional     map[string][]string `toml:"optional-dependencies"`
		Scripts      map[string]string
	}
	Tool struct {
		Poetry struct {
			Dependencies map[string]any
			Scripts      map[string]any
		}
	}
}

func readPyproject(fsys fs.FS, dir string) pyproject {
	var p pyproject
	_ = toml.Unmarshal([]byte(text(fsys, dir, "pyproject.toml")), &p)
	return p
}

func readPython(fsys fs.FS, dir string) (program, mcp bool) {
	manifests := text(fsys, dir, "pyproject.toml") + text(fsys, dir, "requirements.txt") + text(fsys, dir, "setup.py")
	if manifests == "" && (dir != "." || Has(fsys, "package.json")) {
		return false, false
	}
	args := PythonArgs(fsys, dir, "")
	return args != nil, speaksMCP(manifests) || len(args) == 1 && speaksMCP(text(fsys, dir, args[0]))
}

// NormalName is a Python project's name in the form in which names are compared.
func NormalName(name string) string { return pypi.CanonPackageName(name) }

// PythonArgs returns the interpreter's arguments that start the server in dir:
// a script relative to dir, or two words that run a module or a console script.
func PythonArgs(fsys fs.FS, dir, bin string) []string {
	p := readPyproject(fsys, dir)
	scripts := maps.Collect(maps.All(p.Project.Scripts))
	for name, entry := range p.Tool.Poetry.Scripts {
		scripts[name] = fmt.Sprint(entry)
	}
	for _, m := range setupScript().FindAllStringSubmatch(text(fsys, dir, "setup.py"), 16) {
		scripts[m[1]] = m[2]
	}
	if strings.HasSuffix(bin, ".py") && Has(fsys, dir, bin) {
		return []string{bin}
	}
	if scripts[bin] == "" {
		bin = bestServerName(slices.Sorted(maps.Keys(scripts)))
	}
	if m := entryPoint().FindStringSubmatch(scripts[bin]); m != nil {
		return []string{"-c", fmt.Sprintf("import sys; from %s import %s; sys.exit(%[2]s%s())", m[1], m[2], m[3])}
	}
	file := mainFile(fsys, dir)
	module := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__main__"), "src/")
	switch {
	case file == "":
		return nil
	case strings.HasSuffix(file, "/__main__.py") ||
		path.Dir(file) != "." && path.Dir(file) != "src" && Has(fsys, dir, path.Dir(file), "__init__.py"):
		return []string{"-m", strings.ReplaceAll(module, "/", ".")}
	}
	return []string{file}
}

// mainFile returns the file most likely to start a server that names no script.
func mainFile(fsys fs.FS, dir string) string {
	var runnable, plain []string
	for _, pattern := range []string{"*.py", "src/*.py", "*/*.py", "src/*/*.py"} {
		for _, file := range glob(fsys, dir, pattern) {
			top, _, _ := strings.Cut(file, "/")
			if name := path.Base(file); slices.Contains(auxiliaryDirs, top) || top[0] == '.' ||
				strings.Contains(name, "test") || name == "setup.py" {
				continue
			}
			code := text(fsys, dir, file)
			starts := strings.Contains(code, "__main__") || strings.Contains(code, ".run(") || strings.Contains(code, "stdin")
			switch {
			case path.Base(file) == "__main__.py", starts && speaksMCP(code):
				runnable = append(runnable, file)
			case slices.Contains([]string{"server.py", "main.py", "app.py"}, file):
				plain = append(plain, file)
			}
		}
		if len(runnable) > 0 {
			return bestServerName(runnable)
		}
	}
	return bestServerName(plain)
}
