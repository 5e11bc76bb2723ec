package acquire

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/git"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/hostpath"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/container/mirror"
	"belljar/internal/target"
)

// maxSingle bounds an archive, or a program that has no folder of its own.
const maxSingle = 150 << 20

// relocated is where the workshop has code that lies in a system folder here, and would hide the image's.
const relocated = "/mnt/host"

// packCode finds the target's code on this machine, if it has any, and has it copied.
func (k *packer) packCode(ctx context.Context) error {
	t, withInstalled := &k.sent, true
	own := "" // the file or folder that Path is to name
	switch p := k.planner.(type) {
	case *projectPlanner:
		if p.isRepository {
			if err := k.copyRepository(); err != nil {
				return err
			}
			break
		}
		if err := p.locate(ctx); err != nil {
			return err
		}
		own, k.language, withInstalled = p.project.Root, p.project.Language, false
		k.addCode(own)
	case *packagePlanner:
		if p.ecosystem == nil {
			if own = fileio.Real(k.resolve(t.Path)); !fileio.Exists(own) {
				return fmt.Errorf("there is no archive at %s; check the path", own)
			}
			k.addCode(own)
		} else if entry := cmp.Or(t.Script, p.installed); entry != "" {
			if err := k.setOwnCode(entry); err != nil {
				return err
			}
		}
	case *commandPlanner:
		var err error
		if own, err = k.packCommand(p); err != nil {
			return err
		}
	}
	roots := slices.Clone(k.Code)
	if t.Root != "" && !homedir.IsIn(t.Root) {
		roots = append(roots, t.Root)
	}
	for _, m := range k.tools.Mounts() {
		roots = append(roots, m.Target)
	}
	slices.Sort(roots)
	for _, root := range roots {
		if err := k.copyCode(root, withInstalled); err != nil {
			return err
		}
	}
	if own != "" {
		t.Path = k.inside(own)
	}
	return nil
}

// copyRepository has the history of a repository on this machine copied, but not its working files.
func (k *packer) copyRepository() error {
	dir := cmp.Or(hostpath.Here.FromURL(k.sent.URL), k.sent.URL)
	if !filepath.IsAbs(dir) || !fileio.IsDir(dir) {
		return nil
	}
	from, entry, err := git.History(dir)
	if err != nil {
		return err
	}
	at := relocated + hostpath.Here.Inside(dir)
	k.sent.URL = at + entry
	k.spec.Copies = append(k.spec.Copies, container.Copy{Source: mirror.Source{Dir: from, Public: true}, At: at})
	return nil
}

// packCommand finds a command's code. It returns the program's file if that is part of it;
// a runtime or a tool of the system is the image's, by its name.
func (k *packer) packCommand(p *commandPlanner) (own string, err error) {
	k.sent.Path = programName(k.sent.Path)
	if words.Listed("npm pnpm yarn", k.sent.Path) {
		p.target.Path = k.sent.Path
		if err := p.expandPackageScript(); err != nil {
			return "", err
		}
		k.addCode(p.Folder)
		k.mountNodeModules(p.Folder)
		return "", nil
	}
	program, missing := p.findProgram()
	runs := isRuntime(k.sent.Path)
	if runs {
		program = filepath.Join(filepath.Dir(program), k.sent.Path)
	} else if missing != nil {
		return "", nil
	}
	entry, err := p.findEntry(program)
	switch {
	case err != nil:
		return "", err
	case !runs && entry != "":
		own = fileio.Real(program)
		if k.language = languageOfProgram(toolchain.Interpreter(own)); consoleModule(own) != "" || !runsOnLinux(own) {
			return "", fmt.Errorf("%s was built or installed for this machine, and cannot run in a Linux container; "+
				"name its package (npx:, uvx:), its source folder or its image instead", program)
		}
	}
	if entry != "" && !strings.Contains(entry, "site-packages") {
		err = k.setOwnCode(entry)
	}
	if target.IsPython(program) {
		k.packPython(filepath.Dir(filepath.Dir(program)))
	}
	return own, err
}

func runsOnLinux(program string) bool {
	head := string(fileio.Head(program, 4))
	return head == "\x7fELF" || strings.HasPrefix(head, "#!")
}

// packPython has the workshop install what a script imports. This machine's packages
// were built for another system or Python, so only their names and versions can go.
func (k *packer) packPython(prefix string) {
	t, search := &k.sent, k.pythonPath()
	sites, _ := fs.Glob(os.DirFS(prefix), "lib/python3*/site-packages")
	switch site := filepath.Join(prefix, cmp.Or(append(sites, "Lib/site-packages")...)); {
	case len(t.With)+len(t.WithFiles) > 0 || t.Inline:
	case filepath.IsAbs(prefix) && fileio.Exists(prefix, "pyvenv.cfg"):
		t.With, search = installedIn(site), append(search, editable(site)...)
	case k.Artifact != nil && fileio.Exists(k.Artifact.Dir, "requirements.txt"):
		t.WithFiles = []string{filepath.Join(k.Artifact.Dir, "requirements.txt")}
	}
	for _, dir := range search {
		k.addCode(dir)
	}
	k.target.Env = with(maps.Clone(k.target.Env), "PYTHONPATH", strings.Join(search, string(filepath.ListSeparator)))
}

// installedIn returns NAME==VERSION for each package from an index, but for the installers and those of one system.
func installedIn(site string) (pins []string) {
	records, _ := fs.Glob(os.DirFS(site), "*.dist-info")
	for _, record := range records {
		name, version, _ := strings.Cut(strings.TrimSuffix(record, ".dist-info"), "-")
		lower := strings.ToLower(name)
		ofOneSystem := strings.HasPrefix(lower, "pywin") || strings.HasPrefix(lower, "pyobjc")
		if lower != "pip" && !ofOneSystem && !fileio.Exists(site, record, "direct_url.json") {
			pins = append(pins, name+"=="+version)
		}
	}
	return pins
}

// copyCode has a folder or file copied, without the secrets in it, and without what was built for this machine.
func (k *packer) copyCode(root string, withInstalled bool) error {
	from, to := fileio.Real(root), hostpath.Here.Inside(root)
	if k.isCopied(from) || k.isCopied(root) {
		return nil
	}
	switch {
	case k.isUnpacked() && root == k.target.Root:
		to = bundleInside
	case !strings.HasPrefix(to, "/"):
		return fmt.Errorf("%s is on a network share, which a container cannot use; move it to a drive", root)
	case belongsToImage(to) || paths.Within(to, fetch.Inside):
		to = relocated + to
	}
	if err := refuseCredentials([]sandbox.Mount{{Source: from}}); err != nil {
		return err
	}
	k.moved = append(k.moved, move{from, to})
	if !fileio.IsDir(from) {
		return k.bring(from, to, maxSingle)
	}
	hidden, _ := k.findSecrets(from)
	skip := func(path string, entry fs.DirEntry) bool {
		isPackages := withInstalled && strings.Contains(path, nodeModules)
		return slices.Contains(hidden, path) || entry.IsDir() && !isPackages && fetch.IsInstalled(path)
	}
	k.spec.Copies = append(k.spec.Copies, container.Copy{
		Source: mirror.Source{Dir: from, Skip: skip, Public: true}, At: to,
	})
	return nil
}
