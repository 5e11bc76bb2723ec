package pypi

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

var pythonVersion = lazy.Regexp(`3\.\d+$`)

// installedPythons yields the user's default Python, and then their others. Old ones
// come last, and of the rest the oldest first, for which most packages have wheels.
func installedPythons(yield func(string) bool) {
	if path, err := toolchain.Find("python3"); err == nil && !yield(fileio.Real(path)) {
		return
	}
	for _, minor := range []int{12, 13, 14, 15, 16, 17, 18, 19, 20, 11, 10, 9, 8} {
		if path := toolchain.FindAny(fmt.Sprint("python3.", minor)); path != "" && !yield(fileio.Real(path)) {
			return
		}
	}
}

var (
	isPythonMinor = lazy.Regexp(`^3\.\d+$`)
	// uv would take any other word for the name of a program, and run that.
	pythonRequest = lazy.Regexp(`^(?:(?:c?python|pypy)3?|(?:(?:c?python|pypy)@?)?[<>=!~]*\d[\d.<>=!~,* ]*t?)$`)
)

func isPythonRequest(text string) bool { return pythonRequest().MatchString(text) }

// pythonOf returns the version of a virtual environment's Python, such as 3.12, or "".
func pythonOf(fsys fs.FS, venv string) string {
	sites, _ := fs.Glob(fsys, venv+"/lib/*/site-packages")
	return pythonVersion().FindString(strings.TrimSuffix(path.Dir(cmp.Or(sites...)), "t"))
}

// findPython returns the Python that uvx would take, outside any virtual environment. For a
// resolved tree that is the one that it was resolved for, or else a newer one.
func (m *manager) findPython(ctx context.Context, tree *evidence.Tree, requires string) (string, error) {
	named := m.vars.get("UV_PYTHON")
	if strings.Contains(named, "/") {
		python := m.path(named)
		if fileio.IsDir(python) {
			python = filepath.Join(python, "bin", "python")
		}
		if !fileio.Exists(python) {
			return "", fmt.Errorf("there is no Python at %s; check --python and UV_PYTHON", python)
		}
		return fileio.Real(python), nil
	}
	requests := []string{cmp.Or(named, requires)}
	if tree != nil {
		requests = []string{tree.Python, ">=" + tree.Python}
		if strings.HasPrefix(named, "pypy") || strings.HasSuffix(named, "t") {
			requests = []string{named}
		}
	}
	var err error
	for _, request := range requests {
		var python string
		if python, err = m.askForPython(ctx, request); err == nil {
			return python, nil
		}
	}
	return "", err
}

func (m *manager) askForPython(ctx context.Context, request string) (string, error) {
	if request != "" && !isPythonRequest(request) {
		return "", fetch.Refuse("the Python "+request, "is neither a version nor a path")
	}
	if uv, err := toolchain.Find("uv"); err == nil {
		env, args := []string{"UV_PYTHON="}, []string{"python", "find", "--no-project", "--system", "--no-cache", "--"}
		for name := range strings.FieldsSeq(pythonVariables) {
			if value := m.vars.get(name); value != "" {
				env = append(env, name+"="+value)
			}
		}
		if request != "" {
			args = append(args, request)
		}
		if python, err := toolchain.Ask(ctx, env, uv, args...); err == nil {
			return fileio.Real(python), nil
		}
	}
	// uv does not see the versions that a version manager has, but has not selected.
	if minor := minorIn().FindStringSubmatch(request); minor != nil {
		request = "==" + minor[1] + ".*"
	}
	return installedPython(request)
}

var minorIn = lazy.Regexp(`^(?:c?python@?)?(3\.\d+)$`)

// installedPython returns one whose version meets a requires-python constraint.
func installedPython(requires string) (string, error) {
	wanted, _ := semver.PyPI.ParseConstraint(requires)
	var seen []string
	for path := range installedPythons {
		version := pythonVersion().FindString(filepath.Base(path))
		if requires == "" || wanted != nil && wanted.Match(version+".99") {
			return path, nil
		}
		if !slices.Contains(seen, version) {
			seen = append(seen, version)
		}
	}
	if len(seen) == 0 {
		return "", fetch.MissingTool("Python 3", "run Python packages", fmt.Errorf("python3 %w", toolchain.ErrMissing))
	}
	return "", fmt.Errorf("it needs Python %s, which %w (found: %s); add one with 'uv python install'", requires,
		toolchain.ErrMissing, strings.Join(seen, ", "))
}
