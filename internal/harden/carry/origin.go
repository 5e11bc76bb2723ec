package carry

import (
	"cmp"
	"crypto/sha512"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/target"
)

// Origins returns where an unconfined server finds what a confined one has at a folder of its
// code, as patterns, the likeliest first. getenv gives the variables that its agent starts it with.
func Origins(t target.Target, inside string, getenv func(string) string) []string {
	if !paths.Within(inside, fetch.Inside) {
		return []string{literal(inside)}
	}
	home, _ := os.UserHomeDir()
	place := func(variable, fallback string) string { return cmp.Or(getenv(variable), fallback) }
	cache, data := place("XDG_CACHE_HOME", home+"/.cache"), place("XDG_DATA_HOME", home+"/.local/share")
	var folders []string
	rest, isPython := InPackages(inside)
	if rest == "" && !isPython {
		return inProject(t, inside)
	}
	if isPython {
		name := strings.ToLower(strings.ReplaceAll(t.Package, "_", "-"))
		folders = []string{
			literal(place("UV_TOOL_DIR", data+"/uv/tools") + "/" + name),
			literal(place("UV_CACHE_DIR", cache+"/uv")) + "/archive-v*/*",
			literal(cache) + "/pipx/*",
		}
		for i := range folders {
			folders[i] += "/lib/python*/site-packages"
		}
	} else {
		folders = nodeFolders(t, cmp.Or(getenv("npm_config_cache"), getenv("NPM_CONFIG_CACHE"), npmCache(home)), cache)
	}
	for i := range folders {
		folders[i] = filepath.Join(folders[i], literal(rest))
	}
	return folders
}

// inProject returns the user's folder for one in the copy that belljar built of a project, if the user has one.
func inProject(t target.Target, inside string) []string {
	rest, inSource := strings.CutPrefix(inside+"/", fetch.InSource("")+"/")
	root := t.Path
	if !filepath.IsAbs(root) {
		root, _ = filepath.Abs(filepath.Join(t.Dir, root))
	}
	if t.Kind != target.Directory || !inSource || !fileio.IsDir(root, rest) {
		return nil
	}
	return []string{literal(filepath.Join(root, rest))}
}

// InPackages returns the part of a path in belljar's copy of a package that lies below the folder of packages.
func InPackages(inside string) (rest string, isPython bool) {
	if _, rest, isPython = strings.Cut(inside+"/", "/site-packages/"); !isPython {
		_, rest, _ = strings.Cut(inside+"/", "/node_modules/")
	}
	return strings.TrimSuffix(rest, "/"), isPython
}

// nodeFolders returns the folders of packages that the entry's runner uses, in the order in which it tries them.
func nodeFolders(t target.Target, npmCache, cache string) []string {
	switch runner := " " + t.Label + " "; {
	case strings.Contains(runner, "pnpm ") || strings.Contains(runner, "pnpx "):
		return []string{literal(cache) + "/pnpm/dlx/*/pkg/node_modules"}
	case strings.Contains(runner, "bunx ") || strings.Contains(runner, "bun x "):
		return []string{fmt.Sprintf("%s/bunx-%d-%s@*/node_modules", literal(os.TempDir()), os.Getuid(), literal(t.Package))}
	}
	spec := t.Package
	if t.Version != "" {
		spec += "@" + t.Version
	}
	// npx has a folder for each set of packages, as they are written on its command line.
	specs := slices.Sorted(slices.Values(append([]string{spec}, t.With...)))
	sum := sha512.Sum512([]byte(strings.Join(specs, "\n")))
	folders := []string{literal(fmt.Sprintf("%s/_npx/%x/node_modules", npmCache, sum[:8]))}
	if t.Version != "" {
		return folders
	}
	installed := []string{literal(t.Dir) + "/node_modules"}
	if node, err := exec.LookPath("node"); err == nil {
		installed = append(installed, literal(filepath.Dir(filepath.Dir(fileio.Real(node))))+"/lib/node_modules")
	}
	return append(installed, folders...)
}

func npmCache(home string) string {
	text, _ := fileio.ReadText(filepath.Join(home, ".npmrc"), 1<<20)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "cache" {
			return strings.NewReplacer("~", home, "${HOME}", home).Replace(strings.Trim(value, " \t\r\n\"'"))
		}
	}
	return filepath.Join(home, ".npm")
}

// literal makes a pattern that matches just that path.
func literal(path string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(path)
}

// Find returns the folder that the first fitting pattern names, or "". Of several, it is the one last changed.
func Find(patterns []string) string {
	for _, pattern := range patterns {
		folders, _ := filepath.Glob(pattern)
		if folders = slices.DeleteFunc(folders, func(dir string) bool { return !fileio.IsDir(dir) }); len(folders) > 0 {
			return slices.MaxFunc(folders, func(a, b string) int { return lastChange(a).Compare(lastChange(b)) })
		}
	}
	return ""
}

func lastChange(dir string) (last time.Time) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
