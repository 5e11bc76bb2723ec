package pypi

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

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

// variableOf gives the variable that does what a flag of uv does. Flags are turned
// into those, so that no sign-in stands in a command line.
var variableOf = map[string]string{
	"--index": "UV_INDEX", "--default-index": "UV_DEFAULT_INDEX", "-i": "UV_INDEX_URL", "--index-url": "UV_INDEX_URL",
	"--extra-index-url": "UV_EXTRA_INDEX_URL", "-f": "UV_FIND_LINKS", "--find-links": "UV_FIND_LINKS",
	"--index-strategy": "UV_INDEX_STRATEGY", "--resolution": "UV_RESOLUTION", "--prerelease": "UV_PRERELEASE",
	"--fork-strategy": "UV_FORK_STRATEGY", "--exclude-newer": "UV_EXCLUDE_NEWER",
	"-c": "UV_CONSTRAINT", "--constraint": "UV_CONSTRAINT", "--constraints": "UV_CONSTRAINT",
	"--override": "UV_OVERRIDE", "--overrides": "UV_OVERRIDE",
	"-b": "UV_BUILD_CONSTRAINT", "--build-constraint": "UV_BUILD_CONSTRAINT", "--build-constraints": "UV_BUILD_CONSTRAINT",
	"-p": "UV_PYTHON", "--python": "UV_PYTHON", "--python-preference": "UV_PYTHON_PREFERENCE",
	"--managed-python": "UV_MANAGED_PYTHON", "--no-managed-python": "UV_NO_MANAGED_PYTHON",
	"--config-file": "UV_CONFIG_FILE", "--no-config": "UV_NO_CONFIG", "--isolated": "UV_ISOLATED",
	"--allow-insecure-host": "UV_INSECURE_HOST", "--trusted-host": "UV_INSECURE_HOST",
	"--no-build": "UV_NO_BUILD", "--no-build-package": "UV_NO_BUILD_PACKAGE",
}

// ofPip gives uv's variable for each of pip's, which pipx goes by.
var ofPip = map[string]string{
	"PIP_INDEX_URL": "UV_INDEX_URL", "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL", "PIP_FIND_LINKS": "UV_FIND_LINKS",
	"PIP_CONSTRAINT": "UV_CONSTRAINT", "PIP_TRUSTED_HOST": "UV_INSECURE_HOST", "PIPX_DEFAULT_PYTHON": "UV_PYTHON",
	"PIP_UPLOADED_PRIOR_TO": "UV_EXCLUDE_NEWER",
}

// uv's flags and variables, by what they do to the code that uvx starts.
const (
	passedFlags  = "--exclude-newer-package --prerelease-package --pre"
	neutralFlags = "-q -qq --quiet -v -vv -vvv --verbose --color --no-color --no-progress -n --no-cache --cache-dir " +
		"--refresh --refresh-package -U --upgrade -P --upgrade-package --reinstall --reinstall-package --link-mode " +
		"--compile-bytecode --no-compile-bytecode --native-tls --system-certs --offline --no-python-downloads --preview " +
		"--no-preview --preview-features --keyring-provider --no-sources --show-resolution --lfs --python-fetch"
	// projectFlags say how `uv run` treats a project's own environment.
	projectFlags = "--frozen --locked --no-sync --no-dev --dev --active --no-active --no-editable --exact --inexact " +
		"--all-extras --no-extra --group --no-group --only-group --all-groups --no-default-groups --package --all-packages"

	listVariables = "UV_INDEX UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_CONSTRAINT UV_OVERRIDE UV_BUILD_CONSTRAINT " +
		"UV_INSECURE_HOST UV_NO_BUILD_PACKAGE"
	indexVariables       = "UV_FIND_LINKS UV_INDEX UV_EXTRA_INDEX_URL UV_DEFAULT_INDEX UV_INDEX_URL"
	pythonVariables      = "UV_PYTHON_PREFERENCE UV_MANAGED_PYTHON UV_NO_MANAGED_PYTHON"
	choosingVariables    = "UV_RESOLUTION UV_PRERELEASE UV_FORK_STRATEGY UV_EXCLUDE_NEWER"
	unsupportedVariables = "UV_NO_BINARY UV_NO_BINARY_PACKAGE UV_NO_BUILD_ISOLATION UV_TORCH_BACKEND"
	// neutralPrefixes include two variables of libuv's, which Node servers set.
	neutralPrefixes = "UV_CACHE_ UV_NO_CACHE UV_COMPILE_ UV_CONCURRENT_ UV_HTTP_ UV_REQUEST_ UV_LINK_MODE " +
		"UV_LOCK UV_LOG_ " +
		"UV_NATIVE_TLS UV_SYSTEM_ UV_NO_PROGRESS UV_NO_WRAP UV_OFFLINE UV_PREVIEW UV_PROJECT UV_PUBLISH_ UV_PYTHON_ " +
		"UV_PYPY_ UV_TOOL_ UV_VENV_ UV_INIT_ UV_INSTALL UV_NO_INSTALL UV_UNMANAGED_ UV_NO_MODIFY_ UV_INTERNAL_ UV_RUN_ " +
		"UV_ENV_FILE UV_NO_ENV_FILE UV_FROZEN UV_NO_SYNC UV_DEV UV_NO_DEV UV_NO_GROUP UV_NO_DEFAULT_ UV_NO_EDITABLE " +
		"UV_NO_SOURCES UV_NO_PROJECT UV_KEYRING_ UV_GIT UV_BREAK_ UV_REQUIRE_HASHES UV_NO_VERIFY_ UV_CUSTOM_COMPILE_ " +
		"UV_STACK_ UV_SHOW_ UV_WORKING_ UV_EXCLUDE UV_CREDENTIALS_ UV_INDEX_ UV_THREADPOOL_SIZE UV_USE_IO_URING"

	// The keys of uv.toml. uvx ignores [pip] and those of projects, which `uv pip` would apply.
	indexKeys       = "index index-url extra-index-url find-links no-index index-strategy allow-insecure-host"
	unsupportedKeys = "no-binary no-binary-package no-build-isolation no-build-isolation-package config-settings " +
		"config-settings-package extra-build-dependencies extra-build-variables torch-backend"
	neutralKeys = "pip audit cache-dir no-cache cache-keys offline native-tls system-certs preview preview-features " +
		"python-preference python-downloads python-install-mirror pypy-install-mirror python-downloads-json-url " +
		"concurrent-downloads concurrent-builds concurrent-installs keyring-provider link-mode compile-bytecode " +
		"no-sources no-sources-package upgrade upgrade-package reinstall reinstall-package publish-url " +
		"trusted-publishing check-url add-bounds override-dependencies exclude-dependencies constraint-dependencies " +
		"build-constraint-dependencies environments required-environments http-proxy https-proxy no-proxy"
)

// variables are uv's settings, each under the name of its variable.
type variables map[string][]string

func (v variables) get(name string) string { return strings.Join(v[name], " ") }

func (v variables) isOn(name string) bool {
	return v.get(name) != "" && !words.Listed("0 false no off", strings.ToLower(v.get(name)))
}

// manager is uv, or pip where there is no uv, under the settings of the user and the entry.
// uvx reads none of a project's.
type manager struct {
	req      fetch.Request
	vars     variables
	entry    variables        // the part of vars that the entry sets
	args     []string         // flags that have no variable
	noIndex  bool             // only find-links count
	files    []map[string]any // uv.toml: the user's, then the machine's
	lists    map[string][]string
	loaded   func() (*indexes, error)
	isForPip bool // the runner is pipx
}

// Configure reads the variables, flags and files that uvx would.
func (Ecosystem) Configure(req fetch.Request) (fetch.Manager, error) {
	m := &manager{req: req, isForPip: req.Settings.Runner == "pipx", lists: map[string][]string{}}
	m.loaded = sync.OnceValues(m.loadIndexes)
	m.vars, m.entry = m.fromVariables(fetch.Environment()), m.fromVariables(req.Settings.Env)
	refusal := cmp.Or(m.addFlags(), m.restrict())
	maps.Copy(m.vars, m.entry)
	if err := m.readFiles(); err != nil {
		return nil, err
	}
	if req.IsPinned() {
		return m, nil
	}
	return m, cmp.Or(refusal, m.checkSupported(), m.readLists(), m.keepToInstalledTool())
}

func (m *manager) fromVariables(env map[string]string) variables {
	v := variables{}
	for name, value := range env {
		if m.isForPip {
			name = ofPip[name]
		}
		switch {
		case !strings.HasPrefix(name, "UV_") || value == "":
		case name == "UV_FIND_LINKS" && !m.isForPip:
			v[name] = strings.Split(value, ",")
		case words.Listed(listVariables, name):
			v[name] = strings.Fields(value)
		default:
			v[name] = []string{value}
		}
	}
	return v
}

func (m *manager) addFlags() (err error) {
	given := variables{}
	for _, f := range m.req.Settings.Flags {
		switch name := variableOf[f.Name]; {
		case words.Listed(listVariables, name):
			given[name] = append(given[name], f.Value)
		case name != "":
			given[name] = []string{cmp.Or(f.Value, "true")}
		case f.Name == "--no-index":
			m.noIndex = true
		case words.Listed(passedFlags, f.Name):
			m.args = append(m.args, strings.TrimSuffix(f.Name+"="+f.Value, "="))
		case words.Listed(neutralFlags, f.Name), m.req.Settings.Runner == "uv" && words.Listed(projectFlags, f.Name):
		default:
			err = fetch.Refuse("the flag "+f.Name, "is not supported")
		}
	}
	maps.Copy(m.entry, given)
	return err
}

// isUnlisted reports whether a variable is one that belljar does not know. uv may.
func isUnlisted(name string) bool {
	isNeutral := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return !slices.Contains(slices.Collect(maps.Values(variableOf)), name) && !words.Listed(unsupportedVariables, name) &&
		!slices.ContainsFunc(strings.Fields(neutralPrefixes), isNeutral)
}

// restrict takes out of a project's entry what it may not set.
func (m *manager) restrict() (err error) {
	if m.req.Settings.Source == "" {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.entry)) {
		why, value := "", m.entry.get(name)
		switch {
		case name == "UV_PYTHON" && !isPythonRequest(value):
			why = "names a program, which a project's settings may not"
		case name == "UV_CONFIG_FILE" || name == "UV_INSECURE_HOST":
			why = "would let a project see your index's sign-in"
		case secret.HasPlaceholder(value) && words.Listed(indexVariables, name):
			why = "refers to a secret, which a project's settings are not given"
		case isUnlisted(name):
			why = "is not a setting that belljar knows"
		default:
			continue
		}
		delete(m.entry, name)
		err = fetch.Refuse(name+" or its flag", why)
	}
	return err
}

func (m *manager) path(file string) string { return m.req.Settings.Path(file) }

// getenv gives a variable as uv would see it, unless it is a project that sets it.
func (m *manager) getenv(name string) string {
	if s := m.req.Settings; s.Source == "" && s.Env[name] != "" {
		return s.Env[name]
	}
	return os.Getenv(name)
}

func (m *manager) readFiles() error {
	named := m.vars.get("UV_CONFIG_FILE")
	files := []string{named}
	if named == "" {
		machine := filepath.Join(cmp.Or(append(filepath.SplitList(m.getenv("XDG_CONFIG_DIRS")), "/etc/xdg")...), "uv/uv.toml")
		if !fileio.Exists(machine) {
			machine = "/etc/uv/uv.toml"
		}
		files = []string{cmp.Or(m.getenv("XDG_CONFIG_HOME"), "~/.config") + "/uv/uv.toml", machine}
	}
	if m.isForPip || named == "" && m.vars.isOn("UV_NO_CONFIG") {
		return nil
	}
	for _, file := range files {
		var settings map[string]any
		text, err := fileio.ReadText(m.path(file), fetch.MaxSettings)
		if errors.Is(err, fs.ErrNotExist) && named == "" {
			continue
		}
		if err = cmp.Or(err, toml.Unmarshal(text, &settings)); err != nil {
			return fmt.Errorf("cannot read uv's settings in %s: %w; correct them", homedir.Short(m.path(file)), err)
		}
		maps.DeleteFunc(settings, func(key string, value any) bool {
			return words.Listed(neutralKeys, key) || value == false && words.Listed(unsupportedKeys, key)
		})
		m.files = append(m.files, settings)
	}
	return nil
}

func (m *manager) checkSupported() error {
	for name := range strings.FieldsSeq(unsupportedVariables) {
		if m.vars.isOn(name) {
			return fetch.Refuse("the variable "+name, "is not supported")
		}
	}
	for key := range strings.FieldsSeq(unsupportedKeys) {
		if m.inFiles(key) != nil {
			return fetch.Refuse(key+" in uv.toml", "is not supported")
		}
	}
	return nil
}

// inFiles returns a key's value in the first uv.toml that has it.
func (m *manager) inFiles(key string) any {
	for _, settings := range m.files {
		if value, ok := settings[key]; ok {
			return value
		}
	}
	return nil
}

// choosing returns the variables that decide versions, and those that belljar does not know, as NAME=VALUE.
func (m *manager) choosing() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(m.vars)) {
		if words.Listed(choosingVariables, name) || isUnlisted(name) {
			env = append(env, name+"="+m.vars.get(name))
		}
	}
	return env
}

// Key covers all but the neutral settings. Sign-ins are masked, so a new one keeps the cache.
func (m *manager) Key() string {
	parts := []string{fmt.Sprint(m.args, m.noIndex, m.isForPip, m.files, m.lists, m.choosing())}
	for _, name := range slices.Compact(slices.Sorted(maps.Values(variableOf))) {
		if !words.Listed("UV_ISOLATED UV_CONFIG_FILE UV_CONSTRAINT UV_OVERRIDE UV_BUILD_CONSTRAINT", name) {
			parts = append(parts, m.vars.get(name))
		}
	}
	return fetch.Key(secret.Mask(strings.Join(parts, " \n")))
}

// Env is empty: the variables of --env-file are the target's own.
func (*manager) Env() []string { return nil }
