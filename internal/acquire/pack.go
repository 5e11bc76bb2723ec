package acquire

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/hostpath"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/container"
	"belljar/internal/target"
)

// packer works out what a workshop needs of this machine to see a target as it is seen here: a copy of
// the code, the package managers' settings, and an empty file or folder for each that the arguments name.
type packer struct {
	localCode // a draft of its own, by which it finds the code
	asked     Options
	planner   planner
	language  project.Language

	sent  target.Target
	spec  container.WorkshopSpec
	moved []move
}

// move is code of this machine, by its real path, and where the workshop has it.
type move struct{ from, to string }

// newPacker returns nil for a kind of target that needs no runtime.
func newPacker(t target.Target, opts Options) *packer {
	d := &draft{Plan: &Plan{Args: slices.Clone(t.Args)}, target: t, opts: Options{
		ForRun: true, Wall: opts.Wall, WallName: opts.WallName, Offline: opts.Offline,
	}}
	k := &packer{localCode: localCode{d}, asked: opts, planner: plannerFor(d), language: t.Language, sent: t}
	switch p := k.planner.(type) {
	case *packagePlanner:
		if k.language = project.Node; t.Traits().Python || p.ecosystem == nil && !strings.HasSuffix(t.Path, ".tgz") {
			k.language = project.Python
		}
	case *commandPlanner:
		k.language = languageOfProgram(t.Path)
	case *projectPlanner:
		d.opts.Digest = opts.Digest // so that a pinned commit is found in the cache
	default:
		return nil
	}
	if opts.Static && !t.Traits().Package {
		return nil // its code is here to be read
	}
	return k
}

// findLanguage looks into a folder or repository. If that fails, so will the workshop, and say why.
func (k *packer) findLanguage(ctx context.Context) {
	if p, isProject := k.planner.(*projectPlanner); isProject && k.language == "" {
		if tree, _, err := p.sourceTree(ctx); err == nil && !homedir.IsIn(tree) {
			k.language = chooseServer(serversIn(tree, k.target.Subdir), k.target.Bin).Language
		}
	}
}

func (k *packer) lacksRuntime(ctx context.Context) bool {
	switch p := k.planner.(type) {
	case *commandPlanner:
		// A program that is named by its path, or on the entry's own PATH, is the user's choice.
		_, err := p.findProgram()
		return err != nil && !filepath.IsAbs(k.target.Path) && lacksRuntime(k.language)
	case *projectPlanner:
		if p.isRepository && lacksGit() {
			return true
		}
		// With no engine, the answer would change nothing.
		if _, err := container.New(); err == nil && slices.ContainsFunc(slices.Collect(maps.Keys(runtimes)), lacksRuntime) {
			k.findLanguage(ctx)
		}
	}
	return lacksRuntime(k.language)
}

func (k *packer) pack(ctx context.Context) (Sent, error) {
	t := &k.sent
	t.Env, t.Bridge = maps.Clone(t.Env), nil
	if err := k.packCode(ctx); err != nil {
		return Sent{}, err
	}
	k.packSettings()
	cwd, _ := os.Getwd()
	dir, script := k.realFrom(t.Dir, "."), t.Script
	k.spec.Dir = k.inside(fileio.Real(cwd))
	k.mark(dir)

	t.Args = slices.Clone(t.Args)
	for i, arg := range t.Args {
		if script != "" && k.realFrom(dir, arg) == fileio.Real(script) {
			t.Args[i] = k.inside(fileio.Real(script))
		} else {
			t.Args[i] = k.value(dir, arg)
		}
	}
	for name, value := range t.Env {
		t.Env[name] = k.value(dir, value)
	}
	for _, name := range []string{"PYTHONPATH", "NODE_PATH"} {
		var dirs []string
		for _, one := range filepath.SplitList(k.target.Env[name]) {
			dirs = append(dirs, k.inside(k.realFrom(dir, one)))
		}
		if len(dirs) > 0 {
			t.Env = with(t.Env, name, strings.Join(dirs, ":"))
		}
	}
	delete(t.Env, "PATH")
	t.Flags, t.WithFiles, t.Entries = slices.Clone(t.Flags), slices.Clone(t.WithFiles), slices.Clone(t.Entries)
	for i, flag := range t.Flags {
		t.Flags[i].Value = k.value(dir, flag.Value)
	}
	files := []*string{&t.Script, &t.Wrapper, &t.Root}
	for i := range t.WithFiles {
		files = append(files, &t.WithFiles[i])
	}
	for i := range t.Entries {
		files = append(files, &t.Entries[i].File)
	}
	for _, file := range files {
		if *file != "" {
			*file = k.inside(k.realFrom(cwd, *file))
		}
	}
	t.Dir, t.Bin = k.inside(dir), hostpath.Here.Inside(t.Bin)
	return Sent{*t, t.Tree, t.Dependencies, t.EnvFiles}, nil
}

func with(env map[string]string, name, value string) map[string]string {
	if env == nil {
		env = map[string]string{}
	}
	env[name] = value
	return env
}

func (k *packer) realFrom(dir, path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path))
	}
	return fileio.Real(path)
}

// inside returns where the workshop has a path of this machine.
func (k *packer) inside(path string) string {
	for _, m := range k.moved {
		if paths.Within(path, m.from) {
			return m.to + filepath.ToSlash(path[len(m.from):])
		}
	}
	return hostpath.Here.Inside(path)
}

// value translates an argument or a variable's value, and marks the file that it may name.
func (k *packer) value(dir, text string) string {
	named := text
	if option, rest, ok := strings.Cut(text, "="); ok && strings.HasPrefix(option, "-") {
		named = rest
	}
	path := named
	if home, err := os.UserHomeDir(); err == nil && (named == "~" || strings.HasPrefix(filepath.ToSlash(named), "~/")) {
		path = home + named[1:]
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if filepath.IsAbs(named) && k.isCopied(fileio.Real(named)) {
		return strings.TrimSuffix(text, named) + k.inside(fileio.Real(named))
	}
	if named == "" || !k.mark(filepath.Clean(path)) {
		return hostpath.Here.Argument(text)
	}
	return strings.TrimSuffix(text, named) + hostpath.Here.Inside(named)
}

// mark gives the workshop an empty file or folder where this machine has one, and reports whether it has.
// A scan plants a stand-in of the same kind there.
func (k *packer) mark(path string) bool {
	info, err := os.Stat(path)
	if at := k.inside(path); err == nil && !k.isCopied(path) && !belongsToImage(at) {
		k.spec.Files = append(k.spec.Files, evidence.File{Path: at, Mode: info.Mode()&fs.ModeDir | 0o755})
	}
	return err == nil
}

func (k *packer) isCopied(path string) bool {
	return slices.ContainsFunc(k.moved, func(m move) bool { return paths.Within(path, m.from) })
}

func belongsToImage(inside string) bool {
	return toolchain.IsSystem(inside) || paths.Within(inside, "/etc", "/proc", "/sys", "/dev", "/.belljar")
}

// bring gives the workshop a small file, at its own path unless another is named.
func (k *packer) bring(path, at string, limit int64) error {
	data, err := fileio.Read(path, limit)
	if err == nil {
		k.spec.Files = append(k.spec.Files, evidence.File{Path: cmp.Or(at, k.inside(path)), Mode: 0o700, Data: data})
	}
	return err
}
