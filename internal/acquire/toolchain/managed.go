package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
)

// managedPrefix matches an installation of nvm, fnm, Volta, asdf, mise, pyenv and its kin, uv, pipx or SDKMAN.
var managedPrefix = lazy.Regexp(`^.*/(?:versions/node|node-versions/[^/]+|` +
	`tools/image/(?:node|npm|yarn|pnpm|packages)|` +
	`\.?(?:asdf|mise)/installs/[^/]+|\.?(?:py|rb|nod|go)env/versions|uv/(?:python|tools)|pipx/venvs|` +
	`\.sdkman/candidates/[^/]+)/[^/]+`)

// The parts of each kind of prefix that its programs need. The rest, etc and var above all, holds settings and data.
const (
	brewParts = "Cellar opt bin sbin lib libexec include share etc/ca-certificates/cert.pem " +
		"etc/openssl@3/cert.pem etc/openssl@3/openssl.cnf etc/fonts"
	condaParts = "bin sbin lib lib64 libexec include share ssl etc/fonts"
	// Each manager has some of these.
	managerParts = "bin shims libexec lib plugins versions installs version pyenv.d rbenv.d nodenv.d goenv.d " +
		"tools layout.v3 layout.v4"
)

// credentialsInPrefix are where package managers keep a sign-in, and packages their secrets, inside an installation.
const credentialsInPrefix = "etc/npmrc etc/gemrc etc/conda .npmrc pip.conf uv-receipt.toml pipx_metadata.json " +
	".condarc condarc .mambarc conda-meta/state " +
	"envs/*/pip.conf envs/*/.condarc envs/*/etc/npmrc envs/*/etc/conda envs/*/conda-meta/state ssl/private " +
	"lib/node_modules/*/.env lib/node_modules/@*/*/.env lib/node_modules/npm/npmrc"

// Managed is the programs on a PATH that a package or version manager installed. Other
// folders of the user's are left out: the scripts that people write there hold secrets.
type Managed struct {
	Set
	Hidden    []string          // credentials inside what is mounted
	Variables map[string]string // that the shims go by
	Links     map[string]string // to be made in the sandbox: where each leads, by its path

	examined map[string]bool // the folders whose installation has been looked for
}

// NewManaged returns an empty set.
func NewManaged() *Managed {
	return &Managed{Variables: map[string]string{}, Links: map[string]string{}, examined: map[string]bool{}}
}

// linksFor is the folder of the sandbox's own that stands for one of those other folders.
func linksFor(dir string) string { return filepath.Join("/run/programs", dir) }

// AddFolder adds one folder of a PATH, and returns the folders that take its place in a sandbox.
func (m *Managed) AddFolder(dir string) []string {
	resolved := fileio.Real(dir)
	manager, root := managerOf(filepath.Join(dir, "program"))
	switch {
	case IsSystem(resolved), strings.HasPrefix(resolved, "/nix/store/"), strings.HasPrefix(resolved, "/gnu/store/"):
		return []string{resolved}
	case manager == "mise":
		return m.addMise(root)
	case manager != "":
		return append([]string{dir}, m.addManager(manager, root)...)
	case m.Covers(dir):
		return []string{dir}
	case m.addPrefixOf(resolved):
		return []string{resolved}
	case m.addLinks(dir):
		return []string{linksFor(dir)}
	}
	return nil
}

// addPrefixOf adds the managed installation in which a real folder lies, and reports whether there is one.
func (m *Managed) addPrefixOf(dir string) bool {
	if !m.examined[dir] && !m.Covers(dir) {
		m.examined[dir] = true // a folder of links may have hundreds that lead here
		m.addInstallationOf(dir)
	}
	if !m.Covers(dir) {
		return false
	}
	if base := venvBase(filepath.Dir(dir)); base != "" && !m.Covers(base) && isExecutable(base) {
		m.addInstallation(base)
	}
	return true
}

// addInstallationOf adds what the programs in a folder need, by the kind of manager that installed them.
func (m *Managed) addInstallationOf(dir string) {
	prefix := filepath.Dir(dir)
	brew, _, _ := strings.Cut(dir, "/Cellar/")
	switch version := managedPrefix().FindString(dir); {
	case brew != dir:
		m.addParts(brew, brewParts)
	case fileio.IsDir(prefix, "Cellar"):
		m.addParts(prefix, brewParts)
	case fileio.IsDir(prefix, "conda-meta"):
		m.addParts(prefix, condaParts)
	case version != "" && fileio.IsDir(version):
		m.Mount(version)
		m.hideIn(version)
	}
}

func (m *Managed) addParts(prefix, parts string) {
	for part := range strings.FieldsSeq(parts) {
		if part = filepath.Join(prefix, part); !m.Covers(part) && fileio.Exists(part) && isSafePrefixPart(part) {
			m.Mount(part)
		}
	}
	m.hideIn(prefix)
}

// hideIn notes the credentials in a prefix.
func (m *Managed) hideIn(dir string) {
	// There is a prefix for each installed version, and a listing rules out nearly every name.
	entries, unlisted := os.ReadDir(dir)
	for name := range strings.FieldsSeq(credentialsInPrefix) {
		top, _, _ := strings.Cut(name, "/")
		if unlisted == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), top) }) {
			continue
		}
		found, _ := fs.Glob(os.DirFS(dir), name)
		for _, file := range found {
			if file = filepath.Join(dir, file); m.Covers(file) && !slices.Contains(m.Hidden, file) &&
				!isPlainNpmrc(file) {
				m.Hidden = append(m.Hidden, file)
			}
		}
	}
}

// isPlainNpmrc reports whether a file is npm's settings with no sign-in. Homebrew's npm finds its prefix by one.
func isPlainNpmrc(file string) bool {
	data, err := fileio.Read(file, 1<<16)
	return err == nil && filepath.Base(file) == "npmrc" && !words.ContainsAny(string(data), "_auth", "_password", "@")
}

// addLinks adds the links in a folder such as ~/.local/bin that lead to managed programs.
func (m *Managed) addLinks(dir string) (some bool) {
	entries, _ := os.ReadDir(dir)
	programs := map[string]string{} // by the link's text: a version manager has many links to one program
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		link := filepath.Join(dir, entry.Name())
		to, _ := os.Readlink(link)
		program, known := programs[to]
		if !known && isExecutable(link) {
			program = fileio.Real(link)
		}
		if programs[to] = program; program != "" && m.addPrefixOf(filepath.Dir(program)) {
			m.Links[linksFor(link)], some = program, true
		}
	}
	return some
}
