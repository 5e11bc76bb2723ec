package target

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
)

// resolve makes a path absolute, as a shell in dir would.
func resolve(path, dir string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if isWindowsPath(path) {
		return path
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}

func isWindowsPath(path string) bool {
	return len(path) > 2 && unicode.IsLetter(rune(path[0])) && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// isLocal reports whether a package spec is written as a path.
func isLocal(spec string) bool {
	return strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || strings.HasPrefix(spec, "~") ||
		isWindowsPath(spec)
}

func hasExtension(path string, extensions ...string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(extensions, func(ext string) bool { return strings.HasSuffix(path, ext) })
}

// InProjectOf reports whether a file lies in the project that a config, such as .cursor/mcp.json, belongs to.
func InProjectOf(config, file string) bool {
	root, _ := filepath.Abs(filepath.Dir(config))
	if strings.HasPrefix(filepath.Base(root), ".") {
		root = filepath.Dir(root)
	}
	return !homedir.IsIn(root) && paths.Within(fileio.Real(file), fileio.Real(root))
}
