package acquire

import (
	"cmp"
	"fmt"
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

// findEntry returns the file or module at which the server's own code starts,
// or "" if the command runs only system programs.
func (p *commandPlanner) findEntry(program string) (string, error) {
	if at := slices.Index(p.Args, "-m"); at >= 0 && at+1 < len(p.Args) && target.IsPython(program) &&
		!slices.ContainsFunc(p.Args[:at], target.IsScript) {
		return p.findModule(program, p.Args[at+1]), nil
	}
	if script := p.target.Script; script != "" {
		if !fileio.Exists(script) {
			return "", fmt.Errorf("there is no script at %s; check the command", script)
		}
		return script, nil
	}
	if isRuntime(program) {
		return p.scriptAmongArgs()
	}
	if resolved := fileio.Real(program); toolchain.IsSystem(resolved) && toolchain.Interpreter(resolved) == "" &&
		!strings.HasPrefix(resolved, "/usr/local/") {
		return "", nil
	}
	if module := consoleModule(program); module != "" && isInstalled(program) {
		return cmp.Or(p.findModule(toolchain.Interpreter(program), module), program), nil
	}
	return program, nil
}

func (p *commandPlanner) scriptAmongArgs() (string, error) {
	for _, arg := range p.Args {
		switch path := p.resolve(arg); {
		case strings.HasPrefix(arg, "-"):
		case fileio.Exists(path) &&
			(!fileio.IsDir(path) || fileio.Exists(path, "package.json") || fileio.Exists(path, "__main__.py")):
			return path, nil
		case strings.ContainsAny(arg, " \n;("):
			return p.scriptInLine(arg), nil
		case target.IsScript(arg):
			return "", fmt.Errorf("there is no script at %s; check the command", path)
		}
	}
	return "", nil
}

// scriptInLine returns the first script that a shell line, or code, names, or
// else the project whose virtual environment it activates.
func (p *commandPlanner) scriptInLine(line string) (own string) {
	dir, previous := p.resolve("."), ""
	for _, word := range shellWord().FindAllString(line, -1) {
		word = strings.Trim(word, `"'`)
		path := word
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(word, "~/") {
			path = home + word[1:]
		} else if !filepath.IsAbs(word) {
			path = filepath.Join(dir, word)
		}
		switch venv := filepath.Dir(filepath.Dir(path)); {
		case previous == "cd":
			dir = path
		case target.IsScript(word) && fileio.Exists(path):
			return path
		case filepath.Base(path) == "activate" && fileio.Exists(venv, "pyvenv.cfg") && p.Folder == "":
			p.venvs = append(p.venvs, venv)
			if !homedir.IsShared(filepath.Dir(venv)) && fileio.Exists(filepath.Dir(venv), "pyproject.toml") {
				own = filepath.Dir(venv)
			}
		}
		previous = word
	}
	return own
}

var shellWord = lazy.Regexp(`"/[^"]*"|'/[^']*'|[^\s;]+`)
