package supply

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

const maxLock = 32 << 20

// addPackage is called for each package in a lock file.
type addPackage func(name, version string)

var lockFormats = []struct {
	name      string
	ecosystem evidence.Ecosystem
	parse     func(data []byte, add addPackage) error
}{
	{"package-lock.json", evidence.NPM, parseNPMLock},
	{"npm-shrinkwrap.json", evidence.NPM, parseNPMLock},
	{"uv.lock", evidence.PyPI, parseUVLock},
	{"poetry.lock", evidence.PyPI, parsePoetryLock},
	{"Cargo.lock", evidence.Crates, parseCargoLock},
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
	listed, unlisted := readRequirements(dir)
	found, caveats = append(found, listed...), append(caveats, unlisted...)
	for _, name := range []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "Pipfile.lock", "pdm.lock"} {
		if len(found) == 0 && fileio.Exists(filepath.Join(dir, name)) {
			return nil, append(caveats,
				unread(name, errors.New("only installing, which --static does not do, shows its packages")))
		}
	}
	return found, caveats
}

type npmLocked struct {
	Name, Version, Resolved string
	Dev                     bool
}

// npmLockedTree is the first version of the format.
type npmLockedTree map[string]struct {
	npmLocked
	Dependencies npmLockedTree
}

func parseNPMLock(data []byte, add addPackage) error {
	var lock struct {
		Packages     map[string]npmLocked
		Dependencies npmLockedTree
	}
	if json.Unmarshal(data, &lock) != nil {
		return errors.New("it is not valid JSON of the expected form")
	}
	for path, p := range lock.Packages {
		if at := strings.LastIndex(path, "node_modules/"); at >= 0 {
			p.add(path[at+len("node_modules/"):], add)
		}
	}
	lock.Dependencies.add(add)
	return nil
}

// add leaves out what comes from git or a folder: a registry's package of that name is another.
func (p npmLocked) add(name string, add addPackage) {
	if !p.Dev && !strings.Contains(p.Version, ":") && (p.Resolved == "" || strings.HasPrefix(p.Resolved, "http")) {
		add(cmp.Or(p.Name, name), p.Version)
	}
}

func (tree npmLockedTree) add(add addPackage) {
	for name, p := range tree {
		p.add(name, add)
		p.Dependencies.add(add)
	}
}

func tomlPackages[T any](data []byte) ([]T, error) {
	var lock struct{ Package []T }
	if toml.Unmarshal(data, &lock) != nil {
		return nil, errors.New("it is not valid TOML of the expected form")
	}
	return lock.Package, nil
}

// parseUVLock follows what the project's own packages need, so that tools for development are left out.
func parseUVLock(data []byte, add addPackage) error {
	type need struct{ Name string }
	type locked struct {
		Name, Version string
		Source        struct{ Registry, Editable, Virtual string }
		Dependencies  []need
		Optional      map[string][]need `toml:"optional-dependencies"`
	}
	packages, err := tomlPackages[locked](data)
	byName := map[string][]locked{}
	var queue []locked
	for _, p := range packages {
		if p.Source.Editable != "" || p.Source.Virtual != "" {
			queue = append(queue, p)
		} else {
			byName[p.Name] = append(byName[p.Name], p)
		}
	}
	for i := 0; i < len(queue); i++ {
		p := queue[i]
		if p.Source.Registry != "" {
			add(p.Name, p.Version)
		}
		for _, n := range slices.Concat(append(slices.Collect(maps.Values(p.Optional)), p.Dependencies)...) {
			queue = append(queue, byName[n.Name]...)
			delete(byName, n.Name)
		}
	}
	return err
}

func parsePoetryLock(data []byte, add addPackage) error {
	packages, err := tomlPackages[struct {
		Name, Version, Category string
		Groups                  []string
		Source                  struct{ Type string }
	}](data)
	for _, p := range packages {
		shipped := p.Category != "dev" && (p.Groups == nil || slices.Contains(p.Groups, "main"))
		if shipped && (p.Source.Type == "" || p.Source.Type == "legacy") {
			add(p.Name, p.Version)
		}
	}
	return err
}

func parseCargoLock(data []byte, add addPackage) error {
	packages, err := tomlPackages[struct{ Name, Version, Source string }](data)
	for _, p := range packages {
		if p.Source != "" && !strings.HasPrefix(p.Source, "git+") {
			add(p.Name, p.Version)
		}
	}
	return err
}
