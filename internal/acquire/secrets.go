package acquire

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/appdir"
	"belljar/internal/base/bytesize"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// mountCode mounts the server's own code, without the secrets that lie beside it.
func (p localCode) mountCode() {
	for _, root := range p.Code {
		if root == fetch.Inside {
			continue
		}
		p.tools.Mount(root)
		inside := func(path string) string { return root + strings.TrimPrefix(path, fileio.Real(root)) }
		hidden, redacted := p.findSecrets(fileio.Real(root))
		for _, path := range hidden {
			p.Mounts = append(p.Mounts, sandbox.Mount{Target: inside(path), Mode: sandbox.Masked})
		}
		for _, path := range slices.Sorted(maps.Keys(redacted)) {
			p.Files = append(p.Files, evidence.File{Path: inside(path), Data: redacted[path]})
		}
	}
}

// findSecrets returns the files and folders below root, a path with no links, that no
// sandbox may see and, for a scan, the redacted text of each settings file that holds a secret.
func (p localCode) findSecrets(root string) (found []string, redacted map[string][]byte) {
	named := []string{fileio.Real(appdir.Config()), fileio.Real(appdir.State())}
	for _, entry := range p.target.Entries {
		config, _ := filepath.Abs(entry.File) // it holds the real values of the server's variables
		named = append(named, fileio.Real(config))
	}
	redacted = map[string][]byte{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return nil
		}
		if entry.IsDir() && fetch.IsInstalled(path) {
			return filepath.SkipDir
		}
		store := slices.Contains(named, path) || catalog.HiddenBesideCode(filepath.ToSlash(path))
		if !store && !isDotenv(entry) && entry.Type() != fs.ModeSocket {
			if p.opts.ForRun {
				return nil // a server that runs for real needs its settings
			}
			if text := redactSettings(path, entry); text != nil {
				redacted[path] = text
				if info, err := entry.Info(); err == nil && info.Size() > maxSettings {
					p.Caveats = append(p.Caveats, fmt.Sprintf("its %s was shown empty: by its name it may hold secrets, "+
						"and only %s are searched", entry.Name(), bytesize.Format(maxSettings)))
				}
			}
			return nil
		}
		// A link's destination is the secret itself. Outside root it is not mounted anyway.
		if resolved := fileio.Real(path); resolved != root && paths.Within(resolved, root) && fileio.Exists(resolved) && !slices.Contains(found, resolved) {
			found = append(found, resolved)
		}
		if entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	return found, redacted
}

func isDotenv(entry fs.DirEntry) bool {
	name := entry.Name()
	return (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env")) && !entry.IsDir() &&
		!slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(name))
}

// refuseCredentials keeps a command from passing off a credential store as its code.
func refuseCredentials(mounts []sandbox.Mount) error {
	if len(mounts) == 0 {
		return nil
	}
	home, _ := os.UserHomeDir()
	home = fileio.Real(home)
	for _, store := range catalog.StorePaths() {
		store = fileio.Real(filepath.Join(home, store))
		for _, m := range mounts {
			if m.Mode != sandbox.Masked && (paths.Within(m.Source, store) || paths.Within(store, m.Source)) {
				return fmt.Errorf("starting it would show it %s, which holds credentials; move the server's code to a folder of its own", store)
			}
		}
	}
	return nil
}
