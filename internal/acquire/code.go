package acquire

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/npm"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// localCode is the part of a planner that deals with a server's code where it lies on this machine:
// which folders are the server's own, what they import, and which secrets in them must stay hidden.
type localCode struct{ *draft }

// setOwnCode decides which folder is the server's own, given the file at which it starts.
func (p localCode) setOwnCode(entry string) error {
	p.Entry = fileio.Real(entry)
	root := codeRoot(p.Entry)
	if paths.Within(p.Entry, p.target.Root) && !paths.Within(root, p.target.Root) {
		root = p.target.Root
	}
	p.Artifact = &evidence.Artifact{Dir: root}
	compiled := !fileio.IsDir(p.Entry) && !target.IsScript(p.Entry) && toolchain.Interpreter(p.Entry) == ""
	if compiled {
		p.Artifact.Dir = p.Entry
	}
	p.addCode(root)
	if !compiled && filepath.Ext(p.Entry) != ".py" {
		p.mountNodeModules(root)
		if tree, err := npm.ReadTree(root); err == nil && !p.opts.ForRun {
			p.Artifact.Dependencies = tree.Dependencies
		}
	}
	if p.opts.ForRun && p.opts.Digest == "" {
		return nil
	}
	return digestCode(p.Artifact, p.Artifact.Dir, p.Entry)
}

// codeRoot returns the package or project that holds a file, else its folder,
// or only the file if that folder is a shared one, such as the home or /tmp.
func codeRoot(entry string) string {
	start := entry
	if !fileio.IsDir(entry) {
		start = filepath.Dir(entry)
	}
	markers := []string{"package.json", "deno.json"}
	switch ext := filepath.Ext(entry); {
	case ext == ".py" || fileio.Exists(entry, "__init__.py") || fileio.Exists(entry, "__main__.py"):
		markers = []string{"pyproject.toml", "setup.py", "requirements.txt"}
	case !fileio.IsDir(entry) && !strings.Contains(ext, "js") && !strings.Contains(ext, "ts") &&
		toolchain.Interpreter(entry) != "node":
		markers = nil
	}
	for dir := start; !homedir.IsShared(dir); dir = filepath.Dir(dir) {
		// Builds drop a package.json with no name into their output, to set the module type.
		stub := slices.Contains([]string{"dist", "build", "esm", "cjs", "lib"}, filepath.Base(dir)) &&
			project.ReadManifest(os.DirFS(dir), ".").Name == ""
		if !stub && slices.ContainsFunc(markers, func(name string) bool { return fileio.Exists(dir, name) }) {
			return dir
		}
	}
	if homedir.IsShared(start) {
		return entry
	}
	return start
}

// addCode notes a folder or file of the server's own, and reports whether it is new. The home never is one.
func (p localCode) addCode(path string) bool {
	if !fileio.Exists(path) || homedir.IsIn(path) || paths.Within(path, p.Code...) {
		return false
	}
	p.Code = append(p.Code, path)
	return true
}

// moveScriptToCommand moves the interpreter's options and the script, by its full path,
// from the arguments to the command: the working directory is another one.
func (p localCode) moveScriptToCommand() {
	for i, arg := range p.Args {
		switch {
		case arg == "-m" && i+1 < len(p.Args) && target.IsPython(p.Command[0]),
			(arg == "-c" || arg == "-e") && i+1 < len(p.Args) && isRuntime(p.Command[0]):
			p.Command, p.Args = append(p.Command, p.Args[:i+2]...), p.Args[i+2:]
			return
		case p.Entry != "" && fileio.Real(p.resolve(arg)) == p.Entry:
			p.Command, p.Args = append(append(p.Command, p.Args[:i]...), p.Entry), p.Args[i+1:]
			return
		}
	}
}
