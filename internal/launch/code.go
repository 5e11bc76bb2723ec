package launch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/decoy"
	"belljar/internal/evidence"
	"belljar/internal/fetch"
	"belljar/internal/paths"
	"belljar/internal/project"
	"belljar/internal/sandbox"
	"belljar/internal/toolchain"
)

// ownCode settles which folder is the server's own, given the file at which it starts.
func (p *Plan) ownCode(entry string) error {
	p.Entry = paths.Real(entry)
	root := codeRoot(p.Entry)
	p.Artifact = &evidence.Artifact{Dir: root}
	compiled := !paths.IsDir(p.Entry) && !isScript(p.Entry) && toolchain.Interpreter(p.Entry) == ""
	if compiled {
		p.Artifact.Dir = p.Entry
	}
	p.addCode(root)
	if !compiled {
		// Node looks for dependencies in every folder above.
		for dir := filepath.Dir(root); dir != filepath.Dir(dir) && filepath.Ext(p.Entry) != ".py"; dir = filepath.Dir(dir) {
			p.tools.Show(filepath.Join(dir, "node_modules"))
		}
		if tree, err := fetch.ReadNPMTree(root); err == nil && !p.opts.Lasting {
			p.Artifact.Dependencies = tree.Dependencies
		}
	}
	if p.opts.Lasting && p.opts.Digest == "" {
		return nil
	}
	var err error
	p.Artifact.Digest, err = digest(p.Artifact.Dir, p.Entry)
	return err
}

// codeRoot returns the package or project that holds a file, else its folder,
// or only the file where that folder holds all sorts of things.
func codeRoot(entry string) string {
	start := entry
	if !paths.IsDir(entry) {
		start = filepath.Dir(entry)
	}
	markers := []string{"package.json", "deno.json"}
	switch ext := filepath.Ext(entry); {
	case ext == ".py" || paths.Exists(entry, "__init__.py") || paths.Exists(entry, "__main__.py"):
		markers = []string{"pyproject.toml", "setup.py", "requirements.txt"}
	case !paths.IsDir(entry) && !strings.Contains(ext, "js") && !strings.Contains(ext, "ts") && toolchain.Interpreter(entry) != "node":
		markers = nil
	}
	for dir := start; !isShared(dir); dir = filepath.Dir(dir) {
		// Builds drop a package.json with no name into their output, to set the module type.
		stub := slices.Contains([]string{"dist", "build", "esm", "cjs", "lib"}, filepath.Base(dir)) && project.ReadManifest(os.DirFS(dir), ".").Name == ""
		if !stub && slices.ContainsFunc(markers, func(name string) bool { return paths.Exists(dir, name) }) {
			return dir
		}
	}
	if isShared(start) {
		return entry
	}
	return start
}

// isShared reports whether a folder is one that no single program owns.
func isShared(dir string) bool {
	base := filepath.Base(dir)
	switch {
	case paths.HoldsHome(dir), filepath.Dir(dir) == "/" && base != "app" && base != "workspace" && base != "src", dir == os.TempDir(), dir == "/var/tmp":
		return true
	case paths.HoldsHome(filepath.Dir(dir)):
		return strings.HasPrefix(base, ".") || slices.Contains([]string{"Desktop", "Documents", "Downloads", "bin"}, base)
	}
	return base == "site-packages" || base == "dist-packages" || base == "node_modules" || slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir)
}

// addCode notes a folder or file of the server's own. The home never is one.
func (p *Plan) addCode(path string) {
	if paths.Exists(path) && !paths.HoldsHome(path) && !slices.ContainsFunc(p.Code, func(dir string) bool { return paths.Within(path, dir) }) {
		p.Code = append(p.Code, path)
	}
}

// showCode mounts the server's own code, without the secrets that lie beside it.
func (p *Plan) showCode() {
	for _, root := range p.Code {
		if root == fetch.Inside {
			continue
		}
		p.tools.Show(root)
		for _, path := range secretsBeside(root) {
			p.Mounts = append(p.Mounts, sandbox.Mount{Target: path, Mode: sandbox.Masked})
		}
	}
}

func secretsBeside(root string) []string {
	stores := append(decoy.Credentials(), strings.Fields(".git .envrc .mcp.json .vscode/mcp.json .claude .codex .gemini .belljar")...)
	own := []string{paths.Config(), paths.State()}
	var found []string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		name := entry.Name()
		dotenv := (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env")) && !entry.IsDir() &&
			!slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(name))
		store := slices.Contains(own, path) ||
			slices.ContainsFunc(stores, func(s string) bool { return strings.HasSuffix(path, "/"+s) })
		skip := entry.IsDir() && fetch.IsInstalled(path)
		if hide := !skip && (dotenv || store || entry.Type() == fs.ModeSocket); hide {
			found, skip = append(found, path), entry.IsDir()
		}
		if skip {
			return filepath.SkipDir
		}
		return nil
	})
	return found
}

// refuseCredentials keeps a command from passing off a credential store as its code.
func refuseCredentials(mounts []sandbox.Mount) error {
	home, _ := os.UserHomeDir()
	home = paths.Real(home)
	for _, store := range decoy.Credentials() {
		store = filepath.Join(home, store)
		for _, m := range mounts {
			if m.Mode != sandbox.Masked && (paths.Within(m.Source, store) || paths.Within(store, m.Source)) {
				return fmt.Errorf("starting it would show it %s, which holds credentials; move the server's code to a folder of its own", store)
			}
		}
	}
	return nil
}
