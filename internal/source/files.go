package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/source/ir"
)

// entry is a source file that was found, not yet read.
type entry struct {
	path     string // relative to the root, with slashes
	language ir.Language
	size     int64
	data     bool // JSON, which matters only if code imports it
}

// tree is what a walk of the root found.
type tree struct {
	dir    string
	files  []entry
	readme string // its path
	goMods []string

	room                int
	markers             []string
	asksClient          bool
	signs, ownTLS       bool
	unreadable, skipped []string
	caveats             []string
}

func languageOf(name string) ir.Language {
	name = strings.ToLower(name)
	switch ext := path.Ext(name); ext {
	case ".js", ".mjs", ".cjs", ".jsx":
		return ir.JavaScript
	case ".ts", ".mts", ".cts", ".tsx":
		if strings.HasSuffix(name, ".d"+ext) {
			return ""
		}
		return ir.TypeScript
	case ".py":
		return ir.Python
	case ".go":
		return ir.Go
	case ".rs":
		return ir.Rust
	}
	return ""
}

// scriptLanguage reads the #! line of a program that has no extension.
func scriptLanguage(file string) ir.Language {
	const longestLine = 200
	line, _, _ := strings.Cut(string(fileio.Head(file, longestLine)), "\n")
	switch {
	case !strings.HasPrefix(line, "#!"):
		return ""
	case strings.Contains(line, "python"), strings.Contains(line, "uv run"):
		return ir.Python
	case strings.Contains(line, "node"), strings.Contains(line, "bun"), strings.Contains(line, "deno"):
		return ir.JavaScript
	}
	return ""
}

// isDependencyDir reports whether a folder holds dependencies, caches or version control data, and not the
// server's code.
func isDependencyDir(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	switch name := filepath.Base(dir); name {
	case "node_modules", "site-packages", "__pycache__", ".git", ".hg", ".svn", ".tox", ".yarn":
		return true
	case "target":
		return has("CACHEDIR.TAG")
	case "vendor":
		return has("modules.txt")
	}
	return has("pyvenv.cfg")
}

// walk lists the source files under root. It follows no link below the root.
func walk(ctx context.Context, root string) (*tree, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	t := &tree{dir: root}
	var visited int
	var links, large []string
	err = filepath.WalkDir(root, func(file string, d fs.DirEntry, err error) error {
		if file == root && (err != nil || d.IsDir()) {
			return err
		}
		if file == root {
			t.dir = filepath.Dir(root)
		}
		if visited++; visited > maxEntries {
			t.caveats = append(t.caveats, fmt.Sprintf("source: only the first %d files and folders were looked at", maxEntries))
			return fs.SkipAll
		}
		rel, _ := filepath.Rel(t.dir, file)
		rel = filepath.ToSlash(rel)
		switch {
		case err != nil:
			t.unreadable = append(t.unreadable, rel)
		case d.IsDir() && isDependencyDir(file):
			return fs.SkipDir
		case d.Type()&fs.ModeSymlink != 0 && pointsOutside(file, root):
			links = append(links, rel)
		case d.Type().IsRegular() && !t.add(file, rel, d):
			large = append(large, rel)
		}
		return ctx.Err()
	})
	t.note(links, "not followed (a link out of the server's folder)")
	t.note(large, "not read (over "+bytesize.Format(maxFileSize)+")")
	return t, err
}

// pointsOutside reports whether a symbolic link may lead to code outside root.
func pointsOutside(link, root string) bool {
	if path.Ext(link) != "" && languageOf(link) == "" || isDependencyDir(link) {
		return false
	}
	to, err := filepath.EvalSymlinks(link)
	return err == nil && !strings.HasPrefix(to+string(filepath.Separator), root+string(filepath.Separator))
}

// add records a file if it is source or the README. It returns false for source that is too large.
func (t *tree) add(file, rel string, d fs.DirEntry) bool {
	if isReadme(rel) && (t.readme == "" || strings.EqualFold(rel, "README.md")) {
		t.readme = rel
	}
	if d.Name() == "go.mod" {
		t.goMods = append(t.goMods, rel)
	}
	language, data := languageOf(rel), path.Ext(rel) == ".json"
	if data {
		language = ir.JavaScript
	}
	if path.Ext(rel) == "" && strings.ToLower(d.Name()) == d.Name() {
		language = scriptLanguage(file)
	}
	if language == "" {
		return true
	}
	info, err := d.Info()
	if err != nil || info.Size() > maxFileSize {
		return data
	}
	t.files = append(t.files, entry{rel, language, info.Size(), data})
	return true
}

// isReadme also accepts a wheel's METADATA, which ends with the README.
func isReadme(rel string) bool {
	dir, name := path.Split(rel)
	if dir != "" {
		return name == "METADATA" && strings.HasSuffix(dir, ".dist-info/")
	}
	return slices.Contains([]string{"readme", "readme.md", "readme.rst", "readme.txt"}, strings.ToLower(name))
}

// note adds one caveat for all the files that share a problem.
func (t *tree) note(files []string, problem string) {
	if len(files) == 0 {
		return
	}
	which := clip.Head(files[0], 120)
	if len(files) > 1 {
		which += fmt.Sprintf(" and %d more", len(files)-1)
	}
	t.caveats = append(t.caveats, fmt.Sprintf("source: %s: %s", problem, which))
}

// read reads a file of the tree. Like the walk, it refuses a symbolic link.
func (t *tree) read(rel string, limit int64) ([]byte, error) {
	if info, err := os.Lstat(filepath.Join(t.dir, rel)); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return fileio.ReadText(filepath.Join(t.dir, filepath.FromSlash(rel)), limit)
}
