package acquire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	codeSinceV2 = `.jsx .vue .svelte .coffee .pyc .pyw .pyx .pyd .zsh .fish .ps1 .bat .cmd .pm .phar .java .class ` +
		`.exe .dylib .c .h .cc .cpp .hpp .s .gyp .applescript .scpt npm-shrinkwrap.json bun.lock bun.lockb bunfig.toml ` +
		`tsconfig.json jsconfig.json deno.json deno.jsonc deno.lock setup.cfg poetry.lock uv.toml Pipfile Pipfile.lock ` +
		`Gemfile Gemfile.lock composer.json composer.lock Makefile`
)

// digestCode gives an artifact the digests of local code: the entry, and the code below root by relative path.
func digestCode(a *evidence.Artifact, root, entry string) error {
	v1, v2 := sha256.New(), sha256.New()
	nameOf := func(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, root)) }
	var links []string
	codeFolders := map[string]bool{}
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		var sum io.Writer = v2
		switch {
		case err != nil && path == root:
			return err
		case err != nil:
			return nil // the server cannot read it either
		case d.IsDir() && path != root && (d.Name() == ".git" || fetch.IsInstalled(path)):
			return filepath.SkipDir
		case d.Type()&fs.ModeSymlink != 0:
			links = append(links, path)
			return nil
		case !d.Type().IsRegular():
			return nil
		case path == entry || isNamed(path, codeOfV1):
			sum = io.MultiWriter(v1, v2)
		case !isCode(path):
			return nil
		}
		for dir := filepath.Dir(path); !codeFolders[dir]; dir = filepath.Dir(dir) {
			codeFolders[dir] = true
		}
		return digestFile(sum, path, nameOf(path))
	})
	for _, link := range links {
		err = errors.Join(err, digestLink(v2, root, link, nameOf(link), codeFolders))
	}
	if err != nil {
		return fmt.Errorf("cannot read the server's code: %w", err)
	}
	a.Digest, a.DigestV1 = fmt.Sprintf("sha256:v2:%x", v2.Sum(nil)), fmt.Sprintf("sha256:v1:%x", v1.Sum(nil))
	return nil
}

func isNamed(path, list string) bool {
	return words.Listed(list, filepath.Ext(path)) || words.Listed(list, filepath.Base(path))
}

// programStarts are the first bytes of a script, and of a Linux or macOS program.
var programStarts = []string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

func isCode(path string) bool {
	if isNamed(path, codeOfV1) || isNamed(path, codeSinceV2) {
		return true
	} else if filepath.Ext(path) != "" {
		return false
	}
	head := string(fileio.Head(path, 4))
	return slices.ContainsFunc(programStarts, func(start string) bool { return strings.HasPrefix(head, start) })
}

// digestLink counts a link to code, or to a folder with code, by where below root it leads. Another link is data,
// such as that to the newest log, or leads to what differs between machines.
func digestLink(sum io.Writer, root, path, name string, codeFolders map[string]bool) error {
	to, top := fileio.Real(path), fileio.Real(root)
	if !paths.Within(to, top) {
		return nil
	}
	below := strings.TrimPrefix(to, top)
	name += " -> " + filepath.ToSlash(below)
	if codeFolders[filepath.Join(root, below)] && !fetch.IsInstalled(path) {
		fmt.Fprintf(sum, "%q\n", name)
	} else if info, err := os.Lstat(to); err == nil && info.Mode().IsRegular() && (isCode(path) || isCode(to)) {
		return digestFile(sum, to, name)
	}
	return nil
}

func digestFile(sum io.Writer, path, name string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // the server cannot read it either
	} else if err != nil {
		return err
	}
	defer f.Close()
	file := sha256.New()
	_, err = io.Copy(file, f)
	fmt.Fprintf(sum, "%x %q\n", file.Sum(nil), name)
	return err
}
