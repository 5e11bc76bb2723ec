package pypi

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/pyreq"
)

const (
	maxList     = 4 << 20
	maxIncludes = 32
)

// The lists of requirements that settings name, by their variables.
const (
	constraints      = "UV_CONSTRAINT"
	overrides        = "UV_OVERRIDE"
	buildConstraints = "UV_BUILD_CONSTRAINT"
)

var (
	includeLine = lazy.Regexp(`^(?:-[rc]\s*|--(?:requirement|constraint)[=\s]\s*)["']?([^"']+)["']?$`)
	// pyreq passes over the options that set pip up.
	optionLine = lazy.Regexp(
		`(?m)^[ \t]*(--(?:index-url|extra-index-url|find-links|no-index|no-binary|only-binary|pre))\b`)
)

func (m *manager) readLists() error {
	for _, name := range []string{constraints, overrides, buildConstraints} {
		for _, file := range m.vars[name] {
			lines, err := ReadList(m.req.Settings, m.path(file), name == constraints || name == buildConstraints)
			if err != nil {
				return err
			}
			m.lists[name] = append(m.lists[name], lines...)
		}
	}
	return nil
}

// ReadList returns the requirements in a file that a command names, and in those that it includes.
// uv gets only these lines: in the file itself it would expand variables, and follow paths and addresses.
func ReadList(s fetch.Settings, file string, areConstraints bool) (requirements []string, err error) {
	for queue, read := []string{file}, 0; len(queue) > 0; queue, read = queue[1:], read+1 {
		shown := homedir.Short(queue[0])
		if read == maxIncludes {
			return nil, fmt.Errorf("%s includes more than the limit of %d files; put them in one", file, maxIncludes)
		}
		if err := s.MayRead(shown, queue[0]); err != nil {
			return nil, err
		}
		text, err := fileio.ReadText(queue[0], maxList)
		if err != nil {
			return nil, fmt.Errorf("cannot read a list of requirements: %w; check the command", err)
		}
		if option := optionLine().FindSubmatch(text); option != nil {
			return nil, fetch.Refuse(string(option[1])+" in "+shown, "is supported only as a flag of the command")
		}
		for _, line := range pyreq.Lines(string(text)) {
			included := includeLine().FindStringSubmatch(line)
			_, isRequirement := pyreq.Parse(line)
			switch {
			case isRequirement && !strings.Contains(line, "$"):
				requirements = append(requirements, line)
			case included == nil || !areConstraints && (strings.HasPrefix(line, "-c") || strings.HasPrefix(line, "--c")):
				return nil, fetch.Refuse("a line of "+shown, "is not a package of an index, with its versions")
			case filepath.IsAbs(included[1]):
				queue = append(queue, included[1])
			default:
				queue = append(queue, filepath.Join(filepath.Dir(queue[0]), included[1]))
			}
		}
	}
	return requirements, nil
}

// keepToInstalledTool takes the versions of `uv tool install`, where uvx would start that environment.
func (m *manager) keepToInstalledTool() error {
	req := m.req
	if req.Settings.Runner != "uvx" || m.vars.isOn("UV_ISOLATED") || req.Version != "" ||
		len(req.Asked())+len(m.lists) > 0 {
		return nil
	}
	tools := m.path(cmp.Or(m.getenv("UV_TOOL_DIR"), cmp.Or(m.getenv("XDG_DATA_HOME"), "~/.local/share")+"/uv/tools"))
	fsys, venv := os.DirFS(tools), project.NormalName(req.Name)
	if direct, _ := fs.Glob(fsys, venv+"/lib/python*/site-packages/*.dist-info/direct_url.json"); len(direct) > 0 {
		return fetch.Refuse("the tool that uv has installed as "+venv, "does not come from an index")
	}
	for _, d := range distributions(fsys, venv) {
		m.lists[constraints] = append(m.lists[constraints], d.Name+"=="+d.Version)
	}
	if minor := pythonOf(fsys, venv); minor != "" && m.vars.get("UV_PYTHON") == "" {
		m.vars["UV_PYTHON"] = []string{minor}
	}
	return nil
}
