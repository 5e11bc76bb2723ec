package target

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
)

// uvValueFlags are the flags of uv and pipx that take a value.
const uvValueFlags = "--from -w --with --with-editable --with-requirements -p --python --directory " +
	"--project --package --extra --group --only-group --no-group --env-file " +
	"--index --default-index -i --index-url --extra-index-url " +
	"-f --find-links --index-strategy --keyring-provider --resolution --prerelease --exclude-newer --link-mode " +
	"--cache-dir --config-file --color --python-preference --python-platform --refresh-package " +
	"--reinstall-package -P --upgrade-package -c --constraints --constraint --overrides --allow-insecure-host " +
	"--spec --pip-args --no-extra --no-binary-package --no-build-package -C --config-setting " +
	"-b --build-constraints --fork-strategy --exclude-newer-package --torch-backend --no-build-isolation-package " +
	"--override --build-constraint --prerelease-package --config-settings --config-settings-package --trusted-host " +
	"--no-sources-package --upgrade-group --preview-features --python-fetch --no-editable-package"

// uvOwnFlags are those of uv and pipx that a Target has fields for.
const uvOwnFlags = "--from --spec -w --with --with-requirements --directory --env-file --no-env-file " +
	"--project --no-project --extra -m --module -s --script"

func (c *command) uvx(runner string, flags flags, rest []string) (Target, error) {
	if len(rest) == 0 {
		return c.plain(), nil
	}
	if dir := flags.last("--directory"); dir != "" {
		c.dir = resolve(dir, c.dir)
	}
	t, err := c.fromPackages(flags.values("--from", "--spec"), rest, pypiSpec)
	if err != nil {
		return t, err
	}
	t.Registry = flags.last("--index", "--default-index", "-i", "--index-url")
	if index, err := url.Parse(flags.last("--extra-index-url")); err == nil && index.Host != "" {
		t.ExtraIndex = index.Scheme + "://" + index.Host // the rest may hold a sign-in
	}
	t.WithFiles = c.requirementFiles(flags)
	t.Runner, t.Flags = "uvx", flags.except(uvOwnFlags)
	if runner == "pipx" {
		t.Runner = runner
	}
	if strings.HasSuffix(cmp.Or(flags.last("--from"), rest[0]), "@latest") {
		t.Flags = append(t.Flags, Flag{Name: "--isolated"}) // either passes over a tool that is installed
	}
	if t.With, err = c.requirements(flags); err != nil {
		return t, err
	}
	return t, c.loadEnvFiles(flags)
}

// requirements returns the packages of uv's --with flags, checked.
func (c *command) requirements(flags flags) ([]string, error) {
	var specs []string
	for _, value := range flags.values("-w", "--with") {
		list := []string{value}
		if !strings.ContainsAny(value, "[<>!") {
			list = strings.Split(value, ",")
		}
		for _, spec := range list {
			spec = strings.TrimSpace(spec)
			if _, err := pypiSpec(spec, c.dir); err != nil {
				return nil, err
			}
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

func (c *command) requirementFiles(flags flags) []string {
	files := flags.values("--with-requirements")
	for i := range files {
		files[i] = resolve(files[i], c.dir)
	}
	return files
}

// hasHeader reports whether a script declares its own dependencies (PEP 723).
func hasHeader(script string) bool {
	_, text := shebang(script)
	return project.Header(text) != ""
}

// uvRun unwraps "uv run".
func (c *command) uvRun(flags flags, rest []string) (Target, error) {
	t, err := c.uvRunTarget(flags, rest)
	if err != nil || len(rest) == 0 {
		return t, err
	}
	t.Runner, t.Flags = "uv", flags.except(uvOwnFlags)
	return t, c.loadEnvFiles(flags)
}

// uvRunTarget gives, in a project, that Directory with the program or script in Bin;
// outside one, the --with package or Python itself.
func (c *command) uvRunTarget(flags flags, rest []string) (Target, error) {
	with, err := c.requirements(flags)
	if err != nil || len(rest) == 0 {
		return c.plain(), err
	}
	if dir := flags.last("--directory"); dir != "" {
		c.dir = resolve(dir, c.dir)
	}
	if len(flags.values("-m", "--module")) > 0 {
		rest = append([]string{"python", "-m"}, rest...)
	}
	files := c.requirementFiles(flags)
	script := path.Ext(rest[0]) == ".py" || len(flags.values("-s", "--script")) > 0
	inline := script && hasHeader(resolve(rest[0], c.dir)) // uv then ignores the project
	root := projectAround(resolve(flags.last("--project"), c.dir), "pyproject.toml")
	named := flags.last("--project", "--directory") != ""
	provided := slices.ContainsFunc(with, func(spec string) bool { return strings.HasPrefix(spec, rest[0]) })
	if root != "" && !inline && len(flags.values("--no-project")) == 0 &&
		(named || !provided && (!filepath.IsAbs(rest[0]) || paths.Within(rest[0], root))) {
		t := inProject(root, rest)
		t.With, t.WithFiles = with, files
		t.Extras = slices.DeleteFunc(flags.values("--extra"), func(extra string) bool { return !isName(extra, "-._") })
		return t, nil
	}
	switch {
	case script:
		rest = append([]string{"python3"}, rest...)
	case IsPython(rest[0]):
		rest = append([]string{"python3"}, rest[1:]...)
	case len(with) > 0:
		t, err := c.fromPackages(with, rest, pypiSpec)
		t.WithFiles = files
		return t, err
	}
	c.argv = rest
	t := c.plain()
	t.With, t.WithFiles, t.Inline = with, files, inline
	return t, nil
}

// projectAround returns the nearest folder, at or above dir, that has the manifest, or "".
func projectAround(dir, manifest string) string {
	for up := dir; up == dir || !homedir.IsShared(up); up = filepath.Dir(up) {
		if fileio.Exists(up, manifest) {
			return up
		}
		if up == filepath.Dir(up) {
			break
		}
	}
	return ""
}
