package acquire

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/target"
)

// codeFiles are the names and endings, besides scripts', that count as code. Data
// is left out, so that a server which keeps state beside its code keeps its digest.
var codeFiles = strings.Fields(`.go .rs .wasm .node .so package.json package-lock.json pnpm-lock.yaml yarn.lock
	pyproject.toml requirements.txt uv.lock go.mod go.sum Cargo.toml Cargo.lock`)

// digest hashes local code: the entry, and the code files below root by relative path.
func digest(root, entry string) (string, error) {
	sum := sha256.New()
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil && path == root:
			return err
		case err != nil:
			return nil // the server cannot read it either
		case d.IsDir() && path != root && (d.Name() == ".git" || fetch.IsInstalled(path)):
			return filepath.SkipDir
		case !d.Type().IsRegular():
			return nil
		case path != entry && !target.IsScript(path) && !slices.Contains(codeFiles, filepath.Ext(path)) &&
			!slices.Contains(codeFiles, d.Name()):
			return nil
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		file := sha256.New()
		_, err = io.Copy(file, f)
		fmt.Fprintf(sum, "%x %q\n", file.Sum(nil), filepath.ToSlash(strings.TrimPrefix(path, root)))
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot read the server's code: %w", err)
	}
	return fmt.Sprintf("sha256:v1:%x", sum.Sum(nil)), nil
}
