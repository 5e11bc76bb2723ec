package fetch

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/fileio"
)

// managerConfigs are the files with which a project could make a package manager run
// its code, or send the user's sign-in elsewhere. No copy has them.
var managerConfigs = strings.Fields(".npmrc .pnpmfile.cjs .pnpmfile.mjs .yarnrc .yarnrc.yml .yarn .cargo " +
	"rust-toolchain rust-toolchain.toml")

// walk visits the files and links of the source, by relative path.
func (p Project) walk(visit func(name string, d fs.DirEntry) error) error {
	files := 0
	return fs.WalkDir(os.DirFS(p.Root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		full := filepath.Join(p.Root, name)
		skip := slices.Contains(managerConfigs, d.Name()) || slices.Contains(p.Skip, full) || d.IsDir() && IsInstalled(full)
		switch files++; {
		case files > maxSourceFiles:
			return fmt.Errorf("%s holds more than the limit of %d files; name the server's own folder", p.Root, maxSourceFiles)
		case skip && d.IsDir():
			return fs.SkipDir
		case skip || !d.Type().IsRegular() && d.Type() != fs.ModeSymlink:
			return nil
		}
		return visit(name, d)
	})
}

// IsInstalled reports whether a folder holds only installed or generated files.
func IsInstalled(dir string) bool {
	return slices.Contains([]string{"node_modules", "__pycache__", "site-packages", Built}, filepath.Base(dir)) ||
		fileio.Exists(dir, "pyvenv.cfg") || fileio.Exists(dir, "CACHEDIR.TAG")
}

// CopyTo copies the source into dir. Manifests that are already there stay:
// the package manager has completed them.
func (p Project) CopyTo(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	left := int64(maxSourceBytes)
	return p.walk(func(name string, d fs.DirEntry) error {
		if _, err := root.Lstat(name); err == nil {
			return nil
		}
		info, err := d.Info()
		if err == nil {
			err = root.MkdirAll(path.Dir(name), 0o755)
		}
		if err != nil {
			return err
		}
		if to, err := os.Readlink(filepath.Join(p.Root, name)); err == nil {
			return root.Symlink(to, name)
		}
		if left -= info.Size(); left < 0 {
			return fmt.Errorf("%s holds more than the limit of %s; name the server's own folder", p.Root,
				bytesize.Format(maxSourceBytes))
		}
		data, err := fileio.Read(filepath.Join(p.Root, name), maxSourceBytes)
		if err != nil {
			return err
		}
		if redacted, ok := p.Redacted[filepath.Join(p.Root, name)]; ok {
			data = redacted
		}
		return root.WriteFile(name, data, 0o644|info.Mode()&0o111)
	})
}
