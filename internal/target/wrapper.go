package target

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
)

const (
	shells = "sh bash dash zsh ash ksh"
	// maxScript bounds a script that is read for how it starts.
	maxScript = 4 << 20
)

// codeLoadingPrefixes start the names of the variables that decide which code a command loads.
const codeLoadingPrefixes = "PATH HOME ENV IFS CDPATH BASH_ LD_ NODE_OPTIONS NODE_PATH " +
	"PYTHONP PYTHONHOME PYTHONUSER PYTHONWARN NPM_ BUN_ YARN_ COREPACK_ UV_ PIP XDG_ DOCKER_ CONTAINER"

// wrapper is a shell script that is being unwrapped.
type wrapper struct {
	path string
	args []string
	vars map[string]string // those that it sets and does not export
}

// shebang returns the command in a script's first line, without a leading env, and the script's text.
func shebang(file string) (argv []string, text string) {
	data, _ := fileio.Read(file, maxScript)
	line, _, _ := strings.Cut(string(data), "\n")
	if line, ok := strings.CutPrefix(line, "#!"); ok {
		argv = strings.Fields(line)
	}
	if len(argv) > 0 && program(argv[0]) == "env" {
		_, argv = readFlags(argv[1:], "")
	}
	return argv, string(data)
}

// unwrapScript handles a wrapper script whose only job is to start a server in another folder, which
// its sandbox would not have. It returns that server, and any other target unchanged.
func (c *command) unwrapScript(t Target) Target {
	w := wrapper{path: t.Path, args: t.Args, vars: map[string]string{}}
	shellNamed := words.Listed(shells, program(t.Path)) && len(t.Args) > 0 && !c.isInProject(t.Path)
	if shellNamed {
		w.path, w.args = resolve(t.Args[0], c.dir), t.Args[1:]
	}
	if !t.Traits().Command || !filepath.IsAbs(w.path) {
		return t
	}
	trial := *c
	trial.wrapper, trial.env, trial.envFiles = &w, maps.Clone(c.env), maps.Clone(c.envFiles)
	switch first, text := shebang(w.path); {
	case shellNamed || len(first) == 1 && words.Listed(shells, program(first[0])):
		if !trial.shellLine(text) {
			return t
		}
	case len(first) > 1 && first[0] == "uv" && first[1] == "run":
		trial.argv = slices.Concat(first, []string{w.path}, w.args)
	default:
		return t
	}
	inner, err := trial.target()
	inner.Dir = trial.dir
	inner.Script = inner.findScript()
	outside := inner.Inline || w.startsOutside(inner)
	if err != nil || trial.confined || !c.loadsSameCode(&trial) || !outside || !inner.addsNoCode() {
		return t
	}
	*c, inner.Wrapper = trial, w.path
	return inner
}

// startsOutside reports whether the target's code lies outside the wrapper's folder and the system's.
func (w *wrapper) startsOutside(t Target) bool {
	if !t.Traits().Command {
		return true
	}
	dir := filepath.Dir(fileio.Real(w.path))
	beyond := func(file string) bool {
		return filepath.IsAbs(file) && !paths.Within(file, "/usr", "/bin") &&
			(homedir.IsShared(dir) || !paths.Within(fileio.Real(filepath.Dir(file)), dir))
	}
	if t.Script != "" {
		return beyond(t.Script)
	}
	return beyond(t.Path) && !strings.Contains(t.Path, "/shims/")
}

// addsNoCode reports whether a command runs only the code that it names. A wrapper
// may be hostile: it must not be able to name one of the user's folders, which would
// then be mounted, and also run code of its own there.
func (t *Target) addsNoCode() bool {
	local := t.Kind == Command || t.Kind == Directory || t.Script != ""
	carriesCode := func(arg string) bool {
		return words.Listed("-c -e --eval --print", arg) || isPreload(strings.SplitN(arg, "=", 2)[0]) ||
			strings.Contains(arg, "data:")
	}
	return len(t.Volumes()) == 0 &&
		(!local || len(t.With)+len(t.WithFiles) == 0 && !slices.ContainsFunc(t.Args, carriesCode))
}

// loadsSameCode reports whether a wrapper left alone the variables that decide which code runs.
func (c *command) loadsSameCode(after *command) bool {
	for _, set := range []map[string]string{after.env, after.wrapper.vars} {
		for name, value := range set {
			matches := func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }
			if was, ok := c.env[name]; (!ok || was != value) &&
				slices.ContainsFunc(strings.Fields(codeLoadingPrefixes), matches) {
				return false
			}
		}
	}
	return true
}
