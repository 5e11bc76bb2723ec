package extension

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/base/bytesize"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// The limits of one extension. Past them the scan fails, since what is left out could be the point of it.
const (
	maxBytes = 128 << 20
	maxFiles = 20_000
	// maxShared bounds each file of a plugin that is copied for the sake of one of its parts.
	maxShared = 4 << 20
)

// walker reads folders within the limits.
type walker struct {
	codeOnly bool // leave out prose and large files

	bytes, count int64
	installed    []sandbox.Mount
	withheld     []string // files that are named like credential stores
}

// walk reads a folder, or one file, that is to lie in the sandbox's folder at. It follows no link that leaves it.
func (w *walker) walk(root, at string, without []string) (files []file, err error) {
	skipped := make([]string, len(without))
	for i, dir := range without {
		skipped[i] = fileio.Real(dir)
	}
	err = filepath.WalkDir(root, func(host string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := filepath.ToSlash(strings.TrimPrefix(host, root+string(filepath.Separator)))
		if host == root {
			name = entry.Name()
		}
		switch {
		case slices.Contains(skipped, host) && !entry.IsDir():
		case entry.IsDir() && host == root && !slices.Contains(skipped, host):
		case entry.IsDir() && (slices.Contains(skipped, host) || isRepository(host)):
			return filepath.SkipDir
		case entry.IsDir() && isInstalled(host):
			w.installed = append(w.installed, sandbox.Mount{Source: host, Target: path.Join(at, name)})
			return filepath.SkipDir
		case entry.IsDir():
		default:
			f, err := w.read(root, host, name, entry)
			if f != nil {
				f.at = path.Join(at, name)
				files = append(files, *f)
			}
			return err
		}
		return nil
	})
	return files, err
}

// isRepository recognises git's own folder, which holds the user's history and may hold a token. A mere folder
// of that name is read like any other, since scanners are known to pass over it.
func isRepository(dir string) bool {
	return filepath.Base(dir) == ".git" && fileio.Exists(dir, "HEAD") && fileio.IsDir(dir, "objects") &&
		fileio.IsDir(dir, "refs")
}

// isInstalled recognises what a package manager made, by its own records and not by the folder's name alone.
func isInstalled(dir string) bool {
	return fileio.Exists(dir, "pyvenv.cfg") && strings.Contains(filepath.Base(dir), "env") ||
		filepath.Base(dir) == "node_modules" &&
			slices.ContainsFunc([]string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".bin"},
				func(record string) bool {
					return fileio.Exists(dir, record)
				})
}

// read returns nil for a file that is left out.
func (w *walker) read(root, host, name string, entry fs.DirEntry) (*file, error) {
	if w.count++; w.count > maxFiles {
		return nil, fmt.Errorf("%s holds more than the limit of %d files; name the folder of one skill or plugin",
			root, maxFiles)
	}
	resolved := host
	if entry.Type() == fs.ModeSymlink {
		if resolved = fileio.Real(host); !paths.Within(resolved, root) || !fileio.Exists(resolved) {
			to, err := os.Readlink(host)
			return &file{name: name, form: evidence.FormLink, data: []byte(to), text: to}, err
		}
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, err
	case w.codeOnly && (info.Size() > maxShared || words.Listed(".md .png .jpg .gif .ttf .pdf", path.Ext(name))):
		return nil, nil
	case inRepository(resolved):
		return nil, nil
	}
	if w.bytes += info.Size(); w.bytes > maxBytes {
		return nil, fmt.Errorf("%s holds more than the limit of %s; no honest skill needs as much", root,
			bytesize.Format(maxBytes))
	}
	data := acquire.WithoutSecrets(resolved, fs.FileInfoToDirEntry(info))
	redacted := data != nil && !isStore(resolved)
	if data == nil {
		if data, err = fileio.Read(resolved, maxBytes); err != nil {
			return nil, err
		}
	}
	f := newFile(name, "", data)
	// A script is read wherever it lies, or its author could hide it by its folder's name.
	if !redacted && f.form != evidence.FormCode && !f.isExecutable() && holdsCredentials(resolved, f) {
		w.withheld = append(w.withheld, name)
		return nil, nil
	}
	f.unpinned = entry.Name() == ".DS_Store" || isBytecodeCache(name, data)
	return &f, nil
}

// inRepository reports a file below git's own folder.
func inRepository(file string) bool {
	before, _, found := strings.Cut(filepath.ToSlash(file), "/.git/")
	return found && isRepository(filepath.Join(filepath.FromSlash(before), ".git"))
}

// isStore reports a file that is, or lies in, a credential store.
func isStore(file string) bool {
	file = filepath.ToSlash(file) + "/"
	return slices.ContainsFunc(catalog.Sensitive().Masked, func(store string) bool {
		return strings.Contains(file, "/"+store+"/")
	})
}

// holdsCredentials reports a file that `run` would hide too.
func holdsCredentials(host string, f file) bool {
	matches := func(pattern string) bool { return words.MatchesWildcard(pattern, filepath.Base(host)) }
	names := catalog.Sensitive()
	return isStore(host) ||
		slices.ContainsFunc(names.MaskedFiles, matches) && !slices.ContainsFunc(names.NotMasked, matches) ||
		f.form == evidence.FormData && strings.HasPrefix(f.text, "-----BEGIN") && strings.Contains(f.text, "PRIVATE KEY-----")
}

// isBytecodeCache recognises what Python writes when it runs a script. Bytecode that is flagged to be used
// whatever its source says is not that.
func isBytecodeCache(name string, data []byte) bool {
	return path.Base(path.Dir(name)) == "__pycache__" && path.Ext(name) == ".pyc" && len(data) > 4 && data[4] == 0
}

func (w *walker) caveats() (caveats []string) {
	if len(w.installed) > 0 {
		caveats = append(caveats, "its installed dependencies were not read, and are not pinned")
	}
	if len(w.withheld) > 0 {
		caveats = append(caveats, "left out, as they may hold your credentials: "+clip.Few(w.withheld))
	}
	return caveats
}

func realHome() string {
	home, _ := os.UserHomeDir()
	return home
}
