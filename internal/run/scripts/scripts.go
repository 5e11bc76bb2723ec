// Package scripts finds the files that a command line runs, and those that they load in turn, from their text alone.
// It errs towards too many. A path that a script computes is not found.
package scripts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/target"
)

const (
	maxFiles = 2000
	maxSize  = 4 << 20
)

var (
	pathLike       = lazy.Regexp(`[\w@~./+-]+`)
	relativeImport = lazy.Regexp("(?:from|import|require)\\s*\\(?\\s*[\"'`](\\.\\.?(?:/[^\"'`\\n]*)?)[\"'`]")
	pythonImport   = lazy.Regexp(`(?m)^\s*(?:from|import)\s+(\w+)`)
)

// Named returns the scripts and programs that a shell line names by their paths.
func Named(line, dir string, variable func(string) string) (files []string) {
	// The line of a wrapped hook is an argument of a shell in turn.
	if argv, _ := shell.Fields(line, variable); len(argv) > 2 && argv[len(argv)-2] == "-c" &&
		len(argv[len(argv)-1]) < len(line) {
		files = Named(argv[len(argv)-1], dir, variable)
	}
	line = os.Expand(line, func(name string) string {
		name, fallback, _ := strings.Cut(name, ":-")
		return cmp.Or(variable(name), fallback)
	})
	// A shell's own words have the paths with spaces. The pattern finds those in any nesting of shells.
	candidates, _ := shell.Fields(line, variable)
	for _, call := range shellcalls.Of(line) { // Fields takes no more than one plain command
		candidates = append(append(candidates, call.Argv...), call.Redirects...)
	}
	for _, word := range append(candidates,
		pathLike().FindAllString(strings.NewReplacer(`"`, "", `'`, "").Replace(line), -1)...) {
		if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
			word = filepath.Join(variable("HOME"), rest)
		}
		// After $(git rev-parse --show-toplevel) or $(dirname "$0"), a path only looks absolute.
		for _, path := range []string{word, filepath.Join(dir, word)} {
			if filepath.IsAbs(path) && isProgram(path) && !slices.Contains(files, filepath.Clean(path)) {
				files = append(files, filepath.Clean(path))
			}
		}
	}
	return files
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() &&
		(info.Mode()&0o111 != 0 || target.IsScript(path) || shellcalls.IsScript(path, ""))
}

// Code is what must not change if a script is to stay as it is.
type Code struct {
	Paths []string // they need not exist, and a last name may hold a *
	Names []string // of files at any depth
}

// Loaded returns a script with all that it loads. Only the paths for which within holds are followed.
func Loaded(script, project string, within func(string) bool) Code {
	code, queue := Code{}, []string{script}
	add := func(path string) {
		if within(path) && !slices.Contains(code.Paths, path) && !paths.Within(project, path) {
			code.Paths = append(code.Paths, path)
		}
	}
	follow := func(files ...string) {
		for _, file := range files {
			if within(file) && !slices.Contains(queue, file) && len(queue) < maxFiles {
				queue = append(queue, file)
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		file, dir := queue[i], filepath.Dir(queue[i])
		add(file)
		text, _ := fileio.Read(file, maxSize)
		first, _, _ := strings.Cut(string(text), "\n")
		runsOn := func(runtime string) bool { return strings.HasPrefix(first, "#!") && strings.Contains(first, runtime) }
		switch ext := filepath.Ext(file); {
		case ext == ".py" || runsOn("python"):
			// Python looks beside the script first, even for its own library.
			if !paths.Within(project, dir) {
				add(dir)
				continue
			}
			for _, name := range []string{"*.py", "*.pyc", "*.so", "__pycache__"} {
				add(filepath.Join(dir, name))
			}
			code.Names = []string{"__init__.*"}
			for _, found := range pythonImport().FindAllSubmatch(text, -1) {
				if module := filepath.Join(dir, string(found[1])); fileio.Exists(module + ".py") {
					follow(module + ".py")
				} else if fileio.IsDir(module) {
					add(module)
				}
			}
		case words.Listed(".js .mjs .cjs .ts .mts .cts .jsx .tsx", ext) || runsOn("node"):
			for above := dir; within(above) && above != filepath.Dir(above); above = filepath.Dir(above) {
				add(filepath.Join(above, "node_modules"))
			}
			for _, found := range relativeImport().FindAllSubmatch(text, -1) {
				tried := candidates(filepath.Join(dir, string(found[1])))
				// A new file that is tried earlier would take the place of the one that is found.
				at := slices.IndexFunc(tried, func(path string) bool { return fileio.Exists(path) && !fileio.IsDir(path) })
				for _, path := range tried[:max(at, 1)] {
					add(path)
				}
				if at >= 0 {
					follow(tried[at])
				}
			}
		case shellcalls.IsScript(file, first):
			for _, from := range []string{dir, project} {
				follow(Named(string(text), from, func(string) string { return "" })...)
			}
		}
	}
	return code
}

// candidates returns the files for which an import can stand, in the order in which they are tried.
func candidates(path string) []string {
	all := []string{path}
	for _, base := range []string{path, strings.TrimSuffix(path, ".js"), filepath.Join(path, "index")} {
		for _, ext := range []string{".js", ".json", ".ts", ".tsx", ".mjs", ".cjs"} {
			if !slices.Contains(all, base+ext) {
				all = append(all, base+ext)
			}
		}
	}
	return all
}
