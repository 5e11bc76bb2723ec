package acquire

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

// The names and endings of the files that count as code. Data is left out, so that a server which keeps state
// beside its code keeps its digest. Lock files hold digests of these files: a change needs a new version.
const (
	codeOfV1 = `.js .mjs .cjs .ts .mts .cts .tsx .py .pyz .sh .bash .rb .php .pl .lua .jar .dll .go .rs .wasm .node .so ` +
		`package.json package-lock.json pnpm-lock.yaml yarn.lock pyproject.toml requirements.txt uv.lock go.mod go.sum ` +
		`Cargo.toml Cargo.lock`
	codeSinceV2 = `.jsx .vue .svelte .coffee .pyc .pyw .pyx .pyd .pth .zsh .fish .ps1 .bat .cmd .pm .phar .java .class ` +
		`.dylib .c .h .cc .cpp .hpp .s .gyp .applescript .scpt npm-shrinkwrap.json bun.lock bun.lockb bunfig.toml ` +
		`tsconfig.json jsconfig.json deno.json deno.jsonc deno.lock setup.cfg poetry.lock uv.toml Pipfile Pipfile.lock ` +
		`Gemfile Gemfile.lock composer.json composer.lock Makefile`
)

// digestCode gives an artifact the digests of local code: the entry, and the code below root by relative path.
func digestCode(a *evidence.Artifact, root, entry string) error {
	v1, v2 := sha256.New(), sha256.New()
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, root))
		switch {
		case err != nil && path == root:
			return err
		case err != nil:
			return nil // the server cannot read it either
		case d.IsDir() && path != root && (d.Name() == ".git" || fetch.IsInstalled(path)):
			return filepath.SkipDir
		case d.Type()&fs.ModeSymlink != 0:
			return digestLink(v2, root, path, name)
		case !d.Type().IsRegular():
			return nil
		case path == entry || isNamed(path, codeOfV1):
			return digestFile(io.MultiWriter(v1, v2), path, name)
		case isCode(path):
			return digestFile(v2, path, name)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read the server's code: %w", err)
	}
	a.Digest, a.DigestV1 = fmt.Sprintf("sha256:v2:%x", v2.Sum(nil)), fmt.Sprintf("sha256:v1:%x", v1.Sum(nil))
	return nil
}

func isNamed(path, list string) bool {
	return words.Listed(list, filepath.Ext(path)) || words.Listed(list, filepath.Base(path))
}

func isCode(path string) bool {
	return isNamed(path, codeOfV1) || isNamed(path, codeSinceV2) ||
		filepath.Ext(path) == "" && bytes.Equal(fileio.Head(path, 2), []byte("#!"))
}

// digestLink counts a link to a folder or to code, by where below root it leads. Another link is data,
// such as that to the newest log, or leads to what differs between machines.
func digestLink(sum io.Writer, root, path, name string) error {
	to, top := fileio.Real(path), fileio.Real(root)
	info, err := os.Lstat(to)
	if err != nil || !paths.Within(to, top) {
		return nil //nolint:nilerr // it leads to nothing of the server's own
	}
	name += " -> " + filepath.ToSlash(strings.TrimPrefix(to, top))
	switch {
	case info.IsDir() && !fetch.IsInstalled(path):
		fmt.Fprintf(sum, "%q\n", name)
	case info.Mode().IsRegular() && (isCode(path) || isCode(to)):
		return digestFile(sum, to, name)
	}
	return nil
}

func digestFile(sum io.Writer, path, name string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	file := sha256.New()
	_, err = io.Copy(file, f)
	fmt.Fprintf(sum, "%x %q\n", file.Sum(nil), name)
	return err
}
