package supply

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/evidence"
)

const maxLock = 32 << 20

// pins is told of each package in a lock file.
type pins func(name, version string)

var lockFormats = []struct {
	name      string
	ecosystem evidence.Ecosystem
	parse     func(data []byte, pin pins) error
}{
	{"package-lock.json", evidence.NPM, parseNPMLock},
	{"npm-shrinkwrap.json", evidence.NPM, parseNPMLock},
	{"uv.lock", evidence.PyPI, parseTOMLLock},
	{"poetry.lock", evidence.PyPI, parseTOMLLock},
	{"requirements.txt", evidence.PyPI, parseRequirements},
	{"Cargo.lock", evidence.Crates, parseTOMLLock},
	{"go.mod", evidence.GoMod, parseGoMod},
}

// readLocks returns the dependencies that a folder's lock files resolve.
func readLocks(dir string) (found []evidence.Dependency, caveats []string) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil
	}
	for _, format := range lockFormats {
		data, err := readOwnFile(dir, format.name, maxLock)
		if err == nil {
			err = format.parse(data, func(name, version string) {
				found = append(found, evidence.Dependency{Ecosystem: format.ecosystem, Name: name, Version: version})
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			caveats = append(caveats, unread(format.name, err))
		}
	}
	return found, caveats
}

func parseNPMLock(data []byte, pin pins) error {
	type entry struct {
		Name, Version string
		Dev           bool
	}
	var lock struct{ Packages, Dependencies map[string]entry }
	if json.Unmarshal(data, &lock) != nil {
		return errors.New("it is not valid JSON of the expected form")
	}
	for path, p := range lock.Packages {
		if at := strings.LastIndex(path, "node_modules/"); at >= 0 && !p.Dev {
			pin(cmp.Or(p.Name, path[at+len("node_modules/"):]), p.Version)
		}
	}
	for name, p := range lock.Dependencies { // the first version of the format
		if !p.Dev {
			pin(name, p.Version)
		}
	}
	return nil
}

func parseTOMLLock(data []byte, pin pins) error {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        any
			Files         any
		}
	}
	if toml.Unmarshal(data, &lock) != nil {
		return errors.New("it is not valid TOML of the expected form")
	}
	for _, p := range lock.Package {
		// The project's own packages are listed too: uv gives them a source
		// other than a registry, and Cargo none.
		table, _ := p.Source.(map[string]any)
		text, _ := p.Source.(string)
		if table["registry"] != nil || text != "" || p.Files != nil {
			pin(p.Name, p.Version)
		}
	}
	return nil
}

func parseRequirements(data []byte, pin pins) error {
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		line, _, _ = strings.Cut(line, ";")
		name, rest, _ := strings.Cut(line, "==")
		name, _, _ = strings.Cut(name, "[")
		if version := strings.Fields(rest); len(version) > 0 && !strings.Contains(version[0], "*") {
			pin(strings.TrimSpace(name), version[0])
		}
	}
	return nil
}

// parseGoMod reads the require lines by hand: x/mod compiles patterns at every start.
func parseGoMod(data []byte, pin pins) error {
	inBlock := false
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "//")
		line, isRequire := strings.CutPrefix(strings.TrimSpace(line), "require")
		switch f := strings.Fields(line); {
		case len(f) == 1:
			inBlock = isRequire && f[0] == "("
		case len(f) == 2 && (isRequire || inBlock):
			pin(f[0], strings.TrimPrefix(f[1], "v"))
		}
	}
	return nil
}
