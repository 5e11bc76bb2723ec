package fetch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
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
			return unlessGone(name, err)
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
		return unlessGone(name, visit(name, d))
	})
}

// unlessGone drops the error for a file that was removed during the walk, as a database's journal is.
func unlessGone(name string, err error) error {
	if name != "." && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// IsInstalled reports whether a folder holds only installed or generated files.
func IsInstalled(dir string) bool {
	return slices.Contains([]string{"node_modules", "__pycache__", "site-packages", Built}, filepath.Base(dir)) ||
		fileio.Exists(dir, "pyvenv.cfg") || fileio.Exists(dir, "CACHEDIR.TAG")
}

// byProduct matches the files that running programs keep writing, and that neither a build nor a server reads.
var byProduct = lazy.Regexp(`(?:\.(?:log(?:\.\d+)?|pid|tmp|sw[op])|-(?:shm|journal)|~|(?:^|/)(?:\.DS_Store|nohup\.out))$`)

// Digest hashes what CopyTo would copy, data too, less the by-products: each change to it costs a build.
func (p Project) Digest() (string, error) {
	sum := sha256.New()
	err := p.each(func(name string, mode fs.FileMode, data []byte) error {
		if !byProduct().MatchString(name) {
			fmt.Fprintf(sum, "%q %v %x\n", name, mode, sha256.Sum256(data))
		}
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

// each visits the source as a copy has it. The data of a link is where it leads.
func (p Project) each(visit func(name string, mode fs.FileMode, data []byte) error) error {
	left := int64(maxSourceBytes)
	return p.walk(func(name string, d fs.DirEntry) error {
		file := filepath.Join(p.Root, name)
		if to, err := os.Readlink(file); err == nil {
			return visit(name, fs.ModeSymlink, []byte(to))
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		if left -= info.Size(); left < 0 {
			return fmt.Errorf("%s holds more than the limit of %s; name the server's own folder", p.Root,
				bytesize.Format(maxSourceBytes))
		}
		data, redacted := p.Redacted[file]
		if !redacted {
			if data, err = fileio.Read(file, maxSourceBytes); err != nil {
				return err
			}
		}
		return visit(name, 0o644|info.Mode()&0o111, data)
	})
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
	return p.each(func(name string, mode fs.FileMode, data []byte) error {
		if _, err := root.Lstat(name); err == nil {
			return nil
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if mode == fs.ModeSymlink {
			return root.Symlink(string(data), name)
		}
		return root.WriteFile(name, data, mode)
	})
}
