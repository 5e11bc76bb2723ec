package npm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

// npm's settings, by what they do to the code that npx starts.
const (
	// choosing settings decide versions. npm gets them, unless a pin has decided.
	choosing = "before min-release-age min-release-age-exclude tag engine-strict force strict-peer-deps prefer-dedupe " +
		"allow-git allow-remote allow-file allow-directory"
	// shaping settings decide what is installed of a resolved tree, and so are pinned with it.
	shaping = "omit include optional legacy-peer-deps install-strategy legacy-bundling global-style ignore-scripts"
	// routing settings decide who sees a download, and so the sign-in that goes with it.
	routing = "proxy https-proxy noproxy ca cafile strict-ssl"
	// unsupported settings change the code in a way that belljar cannot follow.
	unsupported = "os cpu libc workspace workspaces global strict-allow-scripts"
	// neutral settings have no bearing on it. Those that name programs are among them: a download runs none.
	neutral = "access all allow-same-version allow-scripts allow-scripts-pending allow-scripts-pin also " +
		"audit audit-level " +
		"auth-type bin-links browser cache cache-max cache-min cert cidr color commit-hooks " +
		"dangerously-allow-all-scripts depth description dev dry-run editor fetch-retries fetch-retry-factor " +
		"fetch-retry-maxtimeout fetch-retry-mintimeout fetch-timeout foreground-scripts format-package-lock fund git " +
		"git-tag-version globalconfig heading if-present include-staged include-workspace-root init-author-email " +
		"init-author-name init-author-url init-license init-module init-private init-type init-version install-links " +
		"json key link local-address location lockfile-version loglevel logs-dir logs-max long maxsockets message " +
		"node-gyp node-options npm-version offline omit-lockfile-registry-resolved only otp pack-destination package " +
		"call package-lock package-lock-only parseable prefer-offline prefer-online prefix preid production progress " +
		"provenance read-only rebuild-bundle replace-registry-host save save-bundle save-dev save-exact save-optional " +
		"save-peer save-prefix save-prod scope script-shell shell shrinkwrap sign-git-commit sign-git-tag " +
		"tag-version-prefix timing umask unicode update-notifier user-agent userconfig viewer workspaces-update yes " +
		"ignore-existing bun reporter allow-build shell-mode"
)

func isRegistry(name string) bool {
	return name == "registry" || strings.HasPrefix(name, "@") && strings.HasSuffix(name, ":registry")
}

func isLogin(name string) bool { return strings.HasPrefix(name, "//") }

// manager is npm under the settings of the user, the project and the entry.
type manager struct {
	req        fetch.Request
	userconfig string
	own        config // the user's file and variables
	all        config // those, with the project's and the entry's
	global     string // the version that npx would find installed for the user
	// unlisted are the settings of a project that belljar does not know, by name, with where they are set.
	unlisted map[string]string
	loaded   func() (*loaded, error)
}

// Configure reads the settings in npm's order of precedence. The machine's own file is left to load.
func (Ecosystem) Configure(req fetch.Request) (fetch.Manager, error) {
	s := req.Settings
	m := &manager{req: req, all: config{}, unlisted: map[string]string{}}
	m.loaded = sync.OnceValues(m.load)
	inherited, entry := fromVariables(fetch.Environment()), fromVariables(s.Env)
	flags := fromFlags(s.Flags)
	entry.overlay(flags)
	if s.Source == "" {
		entry = entry.expanded(m.lookup)
	}
	if err := m.readUserFile(inherited, entry); err != nil {
		return nil, err
	}
	m.own = maps.Clone(m.all)
	m.own.overlay(inherited)
	projectErr := m.addProjectFile(cmp.Or(flags.get("prefix"), "."), inherited, entry)
	m.all.overlay(inherited)
	var entryErr error
	if s.Source != "" {
		entry, entryErr = m.restrict(entry, "its entry")
	}
	m.all.overlay(entry)
	if req.IsPinned() {
		return m, nil
	}
	m.global = m.installedGlobally()
	return m, cmp.Or(projectErr, entryErr, m.checkSupported(flags), m.checkOtherRunner())
}

// lookup gives the variables that the user's own settings may refer to.
func (m *manager) lookup(name string) (string, bool) {
	if value := m.req.Settings.Env[name]; value != "" && !secret.HasPlaceholder(value) && m.req.Settings.Source == "" {
		return value, true
	}
	return os.LookupEnv(name)
}

func (m *manager) path(file string) string { return m.req.Settings.Path(file) }

func readNpmrc(file string) (config, error) {
	text, err := fileio.ReadText(file, fetch.MaxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && file != os.DevNull {
		return nil, fmt.Errorf("cannot read npm's settings: %w; correct or remove the file", err)
	}
	return parseNpmrc(string(text)), nil
}

func (m *manager) readUserFile(inherited, entry config) error {
	named := entry.get("userconfig")
	if m.req.Settings.Source != "" {
		named = ""
	}
	m.userconfig = m.path(cmp.Or(named, inherited.get("userconfig"), "~/.npmrc"))
	user, err := readNpmrc(m.userconfig)
	m.all.overlay(user.expanded(m.lookup))
	return err
}

// addProjectFile adds the .npmrc that npx would find from the working folder.
func (m *manager) addProjectFile(start string, inherited, entry config) error {
	if m.req.Settings.Dir == "" {
		return nil
	}
	dir := m.path(start)
	for up := dir; up != filepath.Dir(up) && start == "."; up = filepath.Dir(up) {
		if fileio.Exists(up, "package.json") || fileio.IsDir(up, "node_modules") {
			dir = up
			break
		}
	}
	file := filepath.Join(dir, ".npmrc")
	if homedir.IsIn(dir) || fileio.Real(file) == fileio.Real(m.userconfig) {
		return nil
	}
	local, err := readNpmrc(file)
	if err != nil {
		return err
	}
	maps.DeleteFunc(local, func(name string, _ []string) bool { return inherited[name] != nil || entry[name] != nil })
	local, err = m.restrict(local, homedir.Short(file))
	if options := local.get("node-options"); !plainNodeOptions().MatchString(options) {
		err = fetch.Refuse("node-options in "+homedir.Short(file), "could load a program of the project's")
		delete(local, "node-options")
	}
	before := m.all.registryFor(m.req.Name)
	m.all.overlay(local)
	after := maps.Clone(m.all)
	after.overlay(inherited)
	after.overlay(entry)
	now := m.all.registryFor(m.req.Name)
	if m.req.Settings.Everywhere && now != before && now == after.registryFor(m.req.Name) && !m.own.knows(now) {
		return fmt.Errorf("%s names another registry for %s, but its entry is yours for every project; "+
			"start belljar in another folder, or name that registry in the entry", homedir.Short(file), m.req.Name)
	}
	return err
}

var plainNodeOptions = lazy.Regexp(`^(\s*--[a-z0-9_-]+(=\d+)?)*\s*$`)

// restrict returns the settings that a project may make. It gets no variable, and no say in who sees a sign-in.
func (m *manager) restrict(c config, where string) (allowed config, err error) {
	allowed = config{}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		text := name + strings.Join(c[name], "")
		refers := variable().MatchString(text) || secret.HasPlaceholder(text)
		switch setting := name + " in " + where; {
		case isLogin(name):
			// Without a sign-in a download fails, and cannot get other code.
			if !refers && m.own[name] == nil {
				allowed[name] = c[name]
			}
		case words.Listed(routing, name) && !slices.Equal(c[name], m.own[name]) && (name != "strict-ssl" || !c.isOn(name)):
			err = fetch.Refuse(setting, "would let a project see your registry's sign-in")
		case words.Listed("userconfig globalconfig", name) && where == "its entry":
			err = fetch.Refuse(setting, "would let a project replace your own settings")
		case isRegistry(name) || words.Listed(choosing+" "+shaping+" "+unsupported+" node-options", name):
			if allowed[name] = c[name]; refers {
				err = fetch.Refuse(setting, "refers to a variable, which a project's settings are not given")
				delete(allowed, name)
			}
		case !words.Listed(neutral+" "+routing, name):
			m.unlisted[name] = where
		}
	}
	return allowed, err
}

func (m *manager) checkSupported(flags config) error {
	for _, name := range slices.Sorted(maps.Keys(m.all)) {
		if words.Listed(unsupported, name) && m.all.isOn(name) && m.all.get(name) != thisPlatform()[name] {
			return fetch.Refuse("npm's setting "+name, "is not supported")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		known := words.Listed(strings.Join([]string{choosing, shaping, routing, unsupported, neutral}, " "), name)
		if !known && !isRegistry(name) && !isLogin(name) {
			return fetch.Refuse("the flag --"+name, "is not one that belljar knows")
		}
	}
	return nil
}

// installedGlobally returns the version of `npm install -g` where npx, given no version, would start that.
func (m *manager) installedGlobally() string {
	req := m.req
	node, err := toolchain.Find("node")
	if err != nil || req.Settings.Runner != "npx" || req.Version != "" || req.Name == "" || len(req.With) > 0 {
		return ""
	}
	prefix := m.path(cmp.Or(m.own.get("prefix"), filepath.Dir(filepath.Dir(fileio.Real(node)))))
	return project.ReadManifest(os.DirFS(prefix), "lib/node_modules/"+req.Name).Version
}

// registryFor returns the address that the settings name for a package, or "".
func (c config) registryFor(pkg string) string {
	scope, _, _ := strings.Cut(pkg, "/")
	return strings.TrimSuffix(cmp.Or(c.get(scope+":registry"), c.get("registry")), "/")
}

// knows reports whether the settings name a registry's host, or have a sign-in for it.
func (c config) knows(address string) bool {
	host := fetch.Host(address)
	for name := range c {
		if isRegistry(name) && fetch.Host(c.get(name)) == host || strings.HasPrefix(name, "//"+host+"/") {
			return true
		}
	}
	return host == fetch.Host(publicRegistry)
}

// Key covers the registries, and the settings that choose or shape a tree.
func (m *manager) Key() string {
	deciding := config{}
	for name, values := range m.all {
		if isRegistry(name) {
			deciding[name] = []string{secret.Mask(strings.TrimSuffix(m.all.get(name), "/"))}
		} else if words.Listed(choosing+" "+shaping, name) {
			deciding[name] = values
		}
	}
	return fetch.Key(deciding.npmrc(), m.namedRegistry(), m.global)
}

// namedRegistry returns the host of the package's registry, if that is not the one that the user would ask anyway.
func (m *manager) namedRegistry() string {
	if named := m.all.registryFor(m.req.Name); named != m.own.registryFor(m.req.Name) {
		return fetch.Host(named)
	}
	return ""
}

// Env gives the server the options that npx would start Node with.
func (m *manager) Env() []string {
	if options := m.all.get("node-options"); options != "" {
		return []string{"NODE_OPTIONS=" + options}
	}
	return nil
}
