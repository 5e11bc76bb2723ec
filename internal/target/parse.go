package target

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/secret"
)

const forms = "a target is npx:PACKAGE, uvx:PACKAGE, docker:IMAGE, git:URL, an http(s) URL, a folder, " +
	"a package archive, a .wasm file or a saved tool list (.json); put a command after --"

// Parse reads a target as it is written on the command line.
func Parse(arg string) (Target, error) {
	dir, _ := os.Getwd()
	t, err := parse(arg, dir)
	if err != nil {
		return Target{}, err
	}
	t.Label, t.Named, t.Dir = secret.Mask(arg), true, dir
	t.Name = t.derivedName()
	return t, nil
}

func parse(arg, dir string) (Target, error) {
	scheme, rest, ok := strings.Cut(arg, ":")
	if !ok {
		return parsePath(arg, dir)
	}
	switch strings.ToLower(scheme) {
	case "npx":
		return npmSpec(rest, dir)
	case "uvx":
		return pypiSpec(rest, dir)
	case "docker":
		return imageSpec(strings.TrimPrefix(rest, "//"))
	case "git":
		if strings.HasPrefix(rest, "//") {
			rest = arg
		}
		return gitSpec(rest, dir)
	case "http", "https":
		return Endpoint(arg)
	}
	if _, err := os.Stat(resolve(arg, dir)); err == nil {
		return parsePath(arg, dir)
	}
	meant := map[string]string{"npm": "npx", "pypi": "uvx", "pip": "uvx", "pipx": "uvx", "uv": "uvx", "oci": "docker", "podman": "docker"}
	if prefix := meant[scheme]; prefix != "" {
		return Target{}, fmt.Errorf("%s is not a target; write %s:%s", quote(arg), prefix, secret.Mask(rest))
	}
	if isGitURL(arg) {
		return Target{}, fmt.Errorf("%s is not a target; for a repository, write git:URL", quote(arg))
	}
	return Target{}, fmt.Errorf("%s is not a target: %s", quote(arg), forms)
}

// Endpoint returns the target for a remote server's URL.
func Endpoint(address string) (Target, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Target{}, fmt.Errorf("%s is not an http(s) URL; write it as https://HOST/PATH", quote(address))
	}
	t := Target{Kind: Remote, URL: address, Label: secret.Mask(address)}
	t.Name = t.derivedName()
	return t, nil
}

func parsePath(arg, dir string) (Target, error) {
	if arg == "" {
		return Target{}, errors.New("the target is empty: " + forms)
	}
	path := resolve(arg, dir)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Target{}, missing(arg)
	case err != nil:
		return Target{}, fmt.Errorf("cannot read the target: %w", err)
	case info.IsDir():
		return Target{Kind: Directory, Path: path}, nil
	}
	if kind := fileKind(path); kind != "" {
		return Target{Kind: kind, Path: path}, nil
	}
	command := arg
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml", ".yaml", ".yml", ".jsonc":
		return Target{}, fmt.Errorf("%s is not a target; if it is an agent's config, write --from %s", quote(arg), arg)
	case ".js", ".mjs", ".cjs":
		command = "node " + arg
	case ".py":
		command = "python3 " + arg
	}
	return Target{}, fmt.Errorf("%s is a file; name its folder, or the command that starts it: -- %s", quote(arg), command)
}

// missing guesses what was meant by a target that is not on disk.
func missing(arg string) error {
	shown := secret.Mask(arg)
	if !isLocal(arg) && fileKind(arg) == "" {
		name, _ := cutVersion(arg)
		_, notPyPI := pypiSpec(arg, "")
		switch {
		case strings.Contains(arg, " "):
			return fmt.Errorf("%s is not a target; put a command after --, without quotes: -- %s", quote(arg), shown)
		case isNPMName(name) && notPyPI == nil:
			return fmt.Errorf("there is no file or folder %s; for a package, write npx:%s (npm) or uvx:%[2]s (PyPI)", quote(arg), shown)
		case isNPMName(name):
			return fmt.Errorf("there is no file or folder %s; for an npm package, write npx:%s", quote(arg), shown)
		case notPyPI == nil:
			return fmt.Errorf("there is no file or folder %s; for a PyPI package, write uvx:%s", quote(arg), shown)
		}
	}
	return fmt.Errorf("there is no file or folder %s; %s", quote(arg), forms)
}

// fileKind tells a file's kind by its name; it is empty for any other file.
func fileKind(path string) Kind {
	path = strings.ToLower(path)
	switch ext := filepath.Ext(path); {
	case ext == ".json":
		return ToolList
	case ext == ".wasm":
		return Wasm
	case ext == ".tgz", ext == ".whl", ext == ".zip", strings.HasSuffix(path, ".tar.gz"):
		return Archive
	}
	return ""
}

// resolve makes a path absolute, as a shell in dir would.
func resolve(path, dir string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if isWindowsPath(path) {
		return path
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}

func isWindowsPath(path string) bool {
	return len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// isLocal reports whether a package spec is written as a path.
func isLocal(spec string) bool {
	return strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || strings.HasPrefix(spec, "~") || isWindowsPath(spec)
}

func quote(text string) string { return fmt.Sprintf("%.200q", secret.Mask(text)) }
