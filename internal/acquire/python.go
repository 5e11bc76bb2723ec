package acquire

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/target"
)

const maxPathFile = 1 << 20

var (
	editablePath = lazy.Regexp(`(?m)^(/[^\r\n]+)$|: '(/[^']+)'`)
	stubImport   = lazy.Regexp(`(?m)^from (\w+)[\w.]* import \w+$`)
)

// sitePackages returns the folders in which a Python finds installed packages.
func sitePackages(python string) []string {
	prefix := filepath.Dir(filepath.Dir(python))
	sites, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "site-packages"))
	if home, err := os.UserHomeDir(); err == nil && !fileio.Exists(prefix, "pyvenv.cfg") {
		if user := filepath.Join(home, ".local", "lib", filepath.Base(fileio.Real(python)),
			"site-packages"); fileio.IsDir(user) {
			sites = append(sites, user)
		}
	}
	return sites
}

// editable returns the project folders that were installed in place.
func editable(site string) []string {
	files, _ := filepath.Glob(filepath.Join(site, "*.pth"))
	finders, _ := filepath.Glob(filepath.Join(site, "__editable__*finder.py"))
	var dirs []string
	for _, file := range append(files, finders...) {
		data, _ := fileio.Read(file, maxPathFile)
		for _, m := range editablePath().FindAllStringSubmatch(string(data), 32) {
			if dir := filepath.Clean(m[1] + m[2]); holdsPython(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// holdsPython reports whether a folder has Python code to import. A hostile virtual
// environment could name any folder of the user's, which must not be mounted.
func holdsPython(dir string) bool {
	modules, _ := fs.Glob(os.DirFS(dir), "*.py")
	packages, _ := fs.Glob(os.DirFS(dir), "*/*.py")
	return len(modules)+len(packages) > 0 && !homedir.IsShared(fileio.Real(dir))
}

func (p localCode) pythonPath() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(p.target.Env["PYTHONPATH"]) {
		dirs = append(dirs, p.resolve(dir))
	}
	return dirs
}

// findModule returns the file or folder of the top package of a dotted name, or "".
func (p localCode) findModule(python, module string) string {
	top, _, _ := strings.Cut(module, ".")
	dirs := append([]string{p.resolve(".")}, p.pythonPath()...)
	for _, site := range sitePackages(python) {
		dirs = append(append(dirs, site), editable(site)...)
	}
	for _, dir := range dirs {
		for _, path := range []string{filepath.Join(dir, top), filepath.Join(dir, top+".py")} {
			if filepath.IsLocal(top) && fileio.Exists(path) {
				return path
			}
		}
	}
	return ""
}

// mountPythonPaths mounts all that the interpreter would import from outside the sandbox.
func (p localCode) mountPythonPaths(python string) {
	search := p.pythonPath()
	for _, site := range sitePackages(python) {
		if base, _, ok := strings.Cut(site, "/.local/lib/python"); ok {
			p.tools.Mount(site)
			p.Env = append(p.Env, "PYTHONUSERBASE="+base+"/.local")
		}
		for _, dir := range editable(site) {
			p.addCode(dir)
		}
	}
	for _, dir := range search {
		p.addCode(dir)
	}
	if slices.Contains(p.Args, "-m") && filepath.Dir(p.Entry) == fileio.Real(p.resolve(".")) {
		search = append(search, filepath.Dir(p.Entry))
	}
	if len(search) > 0 {
		p.Env = append(p.Env, "PYTHONPATH="+strings.Join(search, ":"))
	}
}

// consoleModule returns the top package that an installer's console script calls into, or "".
func consoleModule(script string) string {
	if target.IsScript(script) || !target.IsPython(toolchain.Interpreter(script)) {
		return ""
	}
	const maxStub = 1024
	data, _ := fileio.Read(script, maxStub)
	if m := stubImport().FindSubmatch(data); m != nil {
		return string(m[1])
	}
	return ""
}
