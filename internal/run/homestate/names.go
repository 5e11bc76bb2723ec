package homestate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// Names returns the whole name of a server's package, as a folder could bear it. A
// server chooses its name, so one that another program on this machine has is left out.
func Names(t target.Target, code *evidence.Artifact) []string {
	pkg := packageName(t, code)
	names := []string{strings.ReplaceAll(strings.TrimPrefix(pkg, "@"), "/", "-")}
	// Anyone can publish @someone/notes, so only a name such as @someone/notes-mcp stands without its scope.
	if _, bare, scoped := strings.Cut(pkg, "/"); scoped && namesOneServer(bare) {
		names = append(names, bare)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(spellings([]string{name}), func(name string) bool {
			return isInstalled(name, pkg, t, code)
		})
	})
}

// packageName is, for local code, the name in its manifest, or else that of its folder or file.
func packageName(t target.Target, code *evidence.Artifact) string {
	switch {
	case t.Traits().Package && t.Script == "":
		return t.Package
	case code == nil || code.Dir == "" || code.Image:
		return ""
	case !fileio.IsDir(code.Dir):
		return strings.TrimSuffix(filepath.Base(code.Dir), filepath.Ext(code.Dir))
	}
	if name := project.Name(os.DirFS(code.Dir), "."); name != "" {
		return name
	}
	return filepath.Base(code.Dir)
}

func namesOneServer(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	others := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return catalog.Listed("home", "server", word)
	})
	return len(others) > 0 && len(others) < len(words)
}

// isInstalled reports whether a program of that name, other than the server itself, is on this machine.
func isInstalled(name, pkg string, t target.Target, code *evidence.Artifact) bool {
	home, _ := os.UserHomeDir()
	for _, program := range []string{name, home + "/.local/bin/" + name, home + "/bin/" + name} {
		if file, err := exec.LookPath(program); err == nil && !isItself(fileio.Real(file), pkg, t, code) {
			return true
		}
	}
	// Desktop programs are often on no PATH.
	for _, share := range []string{"/usr/share", "/var/lib/flatpak/exports/share", home + "/.local/share"} {
		entries, _ := os.ReadDir(filepath.Join(share, "applications"))
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return strings.HasSuffix("."+strings.ToLower(e.Name()), "."+name+".desktop")
		}) {
			return true
		}
	}
	return fileio.IsDir("/usr/share", name)
}

// isItself reports whether a program is the one that the entry starts, or an installed copy of its package.
func isItself(program, pkg string, t target.Target, code *evidence.Artifact) bool {
	if code != nil && code.Dir != "" && paths.Within(program, code.Dir) {
		return true
	}
	if started, err := exec.LookPath(t.Path); err == nil && fileio.Real(started) == program {
		return true
	}
	return slices.ContainsFunc([]string{"/node_modules/", "/uv/tools/", "/pipx/venvs/"}, func(manager string) bool {
		return strings.Contains(filepath.ToSlash(program), manager+pkg+"/")
	})
}
