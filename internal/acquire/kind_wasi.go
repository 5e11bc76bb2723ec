package acquire

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/wasi"
)

const (
	// The search for a script's neighbours looks at maxVisits names, and takes maxScripts files.
	maxVisits  = 20_000
	maxScripts = 500
	maxScript  = 16 << 20
	// pythonPrefix is where a CPython module's standard library is mounted.
	pythonPrefix = "/usr/local"
)

// wasmPlanner plans a WebAssembly module, or a script and the module that interprets it.
type wasmPlanner struct{ *draft }

func (c *chooser) Wasm() { c.chosen = wasmPlanner{c.draft} }

func (p wasmPlanner) complete(ctx context.Context, _ sandbox.Wall) error {
	return p.Module.Compile(ctx)
}

func (p wasmPlanner) locate(context.Context) (err error) {
	t := p.target
	if p.Module, err = wasi.Load(t.Path); err != nil {
		return err
	}
	sum := sha256.New()
	sum.Write(p.Module.Code())
	p.Command = []string{filepath.Base(t.Path)}
	p.Artifact = &evidence.Artifact{Name: t.Name, Dir: t.Path}
	p.Strings = p.Module.Data()
	if t.Script != "" {
		p.Entry, p.Strings, p.Code = fileio.Real(t.Script), nil, []string{fetch.Inside}
		p.Artifact.Dir = p.Entry
		p.Command = append(p.Command, path.Join(fetch.Inside, filepath.Base(p.Entry)))
		for _, file := range p.scripts() {
			text, err := fileio.Read(file, maxScript)
			if err != nil {
				return fmt.Errorf("cannot read the script: %w", err)
			}
			below, _ := filepath.Rel(filepath.Dir(p.Entry), file)
			fmt.Fprintf(sum, "%x %q\n", sha256.Sum256(text), filepath.ToSlash(below))
			p.Strings = append(append(p.Strings, text...), 0)
			p.Mounts = append(p.Mounts, sandbox.Mount{Source: file, Target: path.Join(fetch.Inside, filepath.ToSlash(below))})
		}
		p.addPythonLibrary(filepath.Dir(fileio.Real(t.Path)))
	}
	p.Artifact.Digest = fmt.Sprintf("sha256:v1:%x", sum.Sum(nil))
	return nil
}

// scripts returns the entry and what it may import: the files of its kind in and
// below its folder. Nothing else there is mounted, since it may be the user's data.
func (p wasmPlanner) scripts() []string {
	found, root, visits := []string{p.Entry}, filepath.Dir(p.Entry), 0
	if homedir.IsIn(root) || filepath.Ext(p.Entry) == "" {
		return found
	}
	_ = filepath.WalkDir(root, func(file string, d fs.DirEntry, err error) error {
		switch visits++; {
		case visits > maxVisits || len(found) == maxScripts:
			p.Caveats = append(p.Caveats, "the script's folder is too large, so only a part of it was shown to the interpreter")
			return filepath.SkipAll
		case err != nil || file == root || file == p.Entry:
		case d.IsDir() && (strings.HasPrefix(d.Name(), ".") || fetch.IsInstalled(file)):
			return filepath.SkipDir
		case d.Type().IsRegular() && filepath.Ext(file) == filepath.Ext(p.Entry) && !strings.HasPrefix(d.Name(), "."):
			found = append(found, file)
		}
		return nil
	})
	return found
}

// addPythonLibrary mounts the standard library that CPython builds ship beside the module.
func (p wasmPlanner) addPythonLibrary(dir string) {
	for _, lib := range []string{"lib", "usr/local/lib", "../lib", "../usr/local/lib"} {
		found, _ := filepath.Glob(filepath.Join(dir, lib, "python3*"))
		for _, library := range found {
			p.Mounts = append(p.Mounts, sandbox.Mount{
				Source: library, Target: path.Join(pythonPrefix, "lib", filepath.Base(library)),
			})
		}
		if len(found) > 0 {
			p.Env = append(p.Env, "PYTHONHOME="+pythonPrefix)
			break
		}
	}
	p.Env, p.Code = append(p.Env, "PYTHONDONTWRITEBYTECODE=1"), append(p.Code, pythonPrefix)
}
