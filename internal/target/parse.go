package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/secret"
)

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
	for _, k := range kinds {
		if words.Listed(k.traits().schemes, strings.ToLower(scheme)) {
			return k.parse(scheme, rest, dir)
		}
	}
	if _, err := os.Stat(resolve(arg, dir)); err == nil {
		return parsePath(arg, dir)
	}
	for _, k := range kinds {
		if traits := k.traits(); words.Listed(traits.wrongSchemes, scheme) {
			meant := strings.Fields(traits.schemes)[0]
			return Target{}, fmt.Errorf("%s is not a target; write %s:%s", quote(arg), meant, secret.Mask(rest))
		}
	}
	if isGitURL(arg) {
		return Target{}, fmt.Errorf("%s is not a target; for a repository, write git:URL", quote(arg))
	}
	return Target{}, fmt.Errorf("%s is not a target: %s", quote(arg), usage())
}

// usage lists the ways to write a target.
func usage() string {
	var forms []string
	for _, k := range kinds {
		if form := k.traits().usage; form != "" {
			forms = append(forms, form)
		}
	}
	last := len(forms) - 1
	return "a target is " + strings.Join(forms[:last], ", ") + " or " + forms[last] + "; put a command after --"
}

func parsePath(arg, dir string) (Target, error) {
	if arg == "" {
		return Target{}, errors.New("the target is empty: " + usage())
	}
	path := resolve(arg, dir)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Target{}, missing(arg)
	case err != nil:
		return Target{}, fmt.Errorf("cannot read the target: %w", err)
	}
	if kind := pathKind(path, info.IsDir()); kind != "" {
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

// missing returns the error for a target that is not on disk, with a guess at what was meant.
func missing(arg string) error {
	shown := secret.Mask(arg)
	if !isLocal(arg) && fileKind(arg) == "" {
		name, _ := cutVersion(arg)
		_, notPyPI := pypiSpec(arg, "")
		switch {
		case strings.Contains(arg, " "):
			return fmt.Errorf("%s is not a target; put a command after --, without quotes: -- %s", quote(arg), shown)
		case isNPMName(name) && notPyPI == nil:
			return fmt.Errorf("there is no file or folder %s; for a package, write npx:%s (npm) or uvx:%[2]s (PyPI)",
				quote(arg), shown)
		case isNPMName(name):
			return fmt.Errorf("there is no file or folder %s; for an npm package, write npx:%s", quote(arg), shown)
		case notPyPI == nil:
			return fmt.Errorf("there is no file or folder %s; for a PyPI package, write uvx:%s", quote(arg), shown)
		}
	}
	return fmt.Errorf("there is no file or folder %s; %s", quote(arg), usage())
}

// pathKind returns the kind that claims a file or folder, or "".
func pathKind(path string, isDir bool) Kind {
	for _, k := range kinds {
		if k.claims(path, isDir) {
			return k.traits().kind
		}
	}
	return ""
}

func fileKind(path string) Kind { return pathKind(path, false) }

func quote(text string) string { return fmt.Sprintf("%.200q", secret.Mask(text)) }
