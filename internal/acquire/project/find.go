// Package project reads a source tree: which servers it holds, what each needs,
// and how each starts. It only reads, through an fs.FS.
package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/base/fileio"
)

// Language is what a server is written in.
type Language string

// The languages that can be built.
const (
	Node   Language = "Node"
	Python Language = "Python"
	Go     Language = "Go"
	Rust   Language = "Rust"
)

// Server is one server in a source tree.
type Server struct {
	Dir      string // relative to the tree, "." for its root
	Language Language
}

const (
	maxDepth   = 4
	maxFolders = 5000
	maxFile    = 16 << 20
)

// reader tells whether a folder holds a project of one language that has a
// program, and whether that speaks MCP.
type reader struct {
	language Language
	read     func(fsys fs.FS, dir string) (program, mcp bool)
}

var readers = []reader{{Go, readGo}, {Rust, readRust}, {Python, readPython}, {Node, readNode}}

var (
	dependencyDirs = strings.Fields("node_modules vendor target dist build venv site-packages __pycache__ third_party")
	auxiliaryDirs  = strings.Fields("test tests testdata fixtures e2e example examples sample samples demo demos docs " +
		"scripts benchmarks evals templates")
)

// Find returns the servers in a tree, sorted by folder. Examples and tests
// count only where there is nothing else, and any program at the root only
// where nothing speaks MCP.
func Find(fsys fs.FS) []Server {
	var primary, auxiliary, plain []Server
	folders := 0
	_ = fs.WalkDir(fsys, ".", func(dir string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return nil
		}
		parts := strings.Split(dir, "/")
		if folders++; dir != "." && (d.Name()[0] == '.' || slices.Contains(dependencyDirs, d.Name()) ||
			len(parts) > maxDepth || folders > maxFolders) {
			return fs.SkipDir
		}
		for _, r := range readers {
			switch program, mcp := r.read(fsys, dir); {
			case !program:
			case !mcp && dir == ".":
				plain = append(plain, Server{dir, r.language})
			case !mcp:
			case slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(auxiliaryDirs, part) }):
				auxiliary = append(auxiliary, Server{dir, r.language})
				return fs.SkipDir
			default:
				primary = append(primary, Server{dir, r.language})
				return fs.SkipDir
			}
		}
		return nil
	})
	for _, found := range [][]Server{primary, plain[:min(1, len(plain))], auxiliary} {
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// IsServer reports whether the root of a tree holds a program that speaks MCP.
func IsServer(fsys fs.FS) bool {
	return slices.ContainsFunc(readers, func(r reader) bool {
		program, mcp := r.read(fsys, ".")
		return program && mcp
	})
}

// Malformed returns the fault in the package.json or pyproject.toml in dir, if one cannot be parsed.
func Malformed(fsys fs.FS, dir string) error {
	for _, manifest := range []struct {
		name  string
		parse func([]byte, any) error
	}{{"package.json", json.Unmarshal}, {"pyproject.toml", toml.Unmarshal}} {
		if err := manifest.parse([]byte(text(fsys, dir, manifest.name)), new(any)); err != nil &&
			Has(fsys, dir, manifest.name) {
			return fmt.Errorf("its %s cannot be read: %w; correct it", manifest.name, err)
		}
	}
	return nil
}

// text returns the content of a regular file, or "".
func text(fsys fs.FS, elem ...string) string {
	name := path.Join(elem...)
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	data, _ := fs.ReadFile(fsys, name)
	return string(fileio.DecodeText(data)) // PowerShell saves `pip freeze` as UTF-16
}

// Has reports whether the joined path names a file.
func Has(fsys fs.FS, elem ...string) bool {
	info, err := fs.Stat(fsys, path.Join(elem...))
	return err == nil && info.Mode().IsRegular()
}

// firstFile returns the first of the names that is a file in dir, or "".
func firstFile(fsys fs.FS, dir string, names ...string) string {
	for _, name := range names {
		if name != "" && Has(fsys, dir, name) {
			return path.Clean(name)
		}
	}
	return ""
}

// glob returns the files in dir that match a pattern, relative to dir.
func glob(fsys fs.FS, dir, pattern string) []string {
	sub, err := fs.Sub(fsys, dir)
	if err != nil {
		return nil
	}
	names, _ := fs.Glob(sub, pattern)
	return names
}

// bestServerName returns the name among several programs that sounds most like the server.
func bestServerName(names []string) string {
	rank := func(name string) (points int) {
		for word, worth := range map[string]int{
			"mcp": 4, "stdio": 3, "server": 2, "client": -6, "http": -3, "sse": -3, "test": -6, "gen": -4, "curl": -6,
		} {
			if strings.Contains(name, word) {
				points += worth
			}
		}
		return points
	}
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}

func speaksMCP(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "mcp") || strings.Contains(text, "modelcontextprotocol") ||
		strings.Contains(text, "tools/list")
}
