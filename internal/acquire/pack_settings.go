package acquire

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/hostpath"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret"
)

var (
	// managerVariable matches the variables that steer a download.
	managerVariable = lazy.Regexp(`(?i)^(?:(?:npm_config|uv|pip|yarn|bun_config)_.*|(?:https?|no|all)_proxy|` +
		`netrc|goproxy|belljar_osv_url)$`)
	// ofThisMachine matches those of them that locate this machine's programs and caches.
	ofThisMachine = lazy.Regexp(`(?i)^(?:npm_config_(?:.*prefix|cache|node_gyp|nodedir|script_shell)|uv_.*_dir)$`)
	// inNpmrc matches a variable that an .npmrc refers to, or the file of its certificates.
	inNpmrc = lazy.Regexp(`(?m)\$\{(\w+)\??\}|^\s*cafile\s*=\s*"?([^"\r\n]+)`)
)

// settingsInHome maps the places where each system keeps a package manager's settings to those of Linux.
var settingsInHome = map[string]string{
	".npmrc": "", ".netrc": "", ".yarnrc.yml": "", ".bunfig.toml": "", ".cargo/config.toml": "", ".pip/pip.conf": "",
	".config/pip/pip.conf": "", ".config/uv/uv.toml": "", ".config/go/env": "",
	"Library/Application Support/pip/pip.conf": ".config/pip/pip.conf",
	"Library/Application Support/go/env":       ".config/go/env",
	"AppData/Roaming/pip/pip.ini":              ".config/pip/pip.conf", "AppData/Roaming/go/env": ".config/go/env",
	"AppData/Roaming/uv/uv.toml": ".config/uv/uv.toml", "_netrc": ".netrc",
}

// packSettings brings what decides where packages come from: variables, settings files and certificates.
func (k *packer) packSettings() {
	home, _ := os.UserHomeDir()
	at := k.inside(fileio.Real(home))
	// An engine may set these of its own accord.
	env := map[string]string{
		"HTTP_PROXY": "", "HTTPS_PROXY": "", "NO_PROXY": "", "http_proxy": "", "https_proxy": "", "no_proxy": "",
	}
	k.spec.Files = append(k.spec.Files, evidence.File{Path: at, Mode: os.ModeDir})
	for _, name := range slices.Sorted(maps.Keys(settingsInHome)) {
		file, inside := filepath.Join(home, name), at+"/"+cmp.Or(settingsInHome[name], name)
		if rest, ok := strings.CutPrefix(name, ".config/"); ok && os.Getenv("XDG_CONFIG_HOME") != "" {
			file = filepath.Join(os.Getenv("XDG_CONFIG_HOME"), rest)
		}
		k.bringSettings(file, inside, env)
	}
	for _, file := range append(gateway.Bundles(), "/etc/pip.conf", "/etc/uv/uv.toml") {
		k.bringSettings(file, file, env)
	}
	for dir := k.realFrom(k.target.Dir, "."); !homedir.IsIn(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{".npmrc", ".yarnrc.yml", "bunfig.toml", "package.json"} {
			k.bringSettings(filepath.Join(dir, name), "", nil) // a project's file gets none of the user's variables
		}
	}
	given := slices.Clone(k.sent.WithFiles)
	for _, flag := range k.target.Flags {
		given = append(given, flag.Value)
	}
	for name, value := range k.target.Env {
		if managerVariable().MatchString(name) {
			given = append(given, value)
		}
	}
	for _, value := range given {
		k.bringSettings(k.realFrom(k.target.Dir, value), "", nil)
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		isNamed := func(text string) bool { return strings.Contains(text, secret.Placeholder(name)) }
		switch {
		case ofThisMachine().MatchString(name), name == "UV_PYTHON" && strings.ContainsAny(value, `/\`):
		case managerVariable().MatchString(name) || slices.Contains(gateway.TrustVariables(), name):
			if env[name] = hostpath.Here.Value(value); filepath.IsAbs(value) {
				k.bringSettings(value, "", env)
			}
		case name != "" && slices.ContainsFunc(given, isNamed):
			env[name] = value
		}
	}
	env["HOME"] = at
	for _, name := range slices.Sorted(maps.Keys(env)) {
		k.spec.Env = append(k.spec.Env, name+"="+env[name])
	}
}

// bringSettings brings a file, if there is one. With env, it also brings what the file refers to.
func (k *packer) bringSettings(file, at string, env map[string]string) {
	if k.isCopied(file) || k.bring(file, at, fetch.MaxSettings) != nil || env == nil {
		return
	}
	brought := &k.spec.Files[len(k.spec.Files)-1]
	text := string(brought.Data)
	for _, m := range inNpmrc().FindAllStringSubmatch(text, -1) {
		if value, set := os.LookupEnv(m[1]); set {
			env[m[1]] = value
		} else if certificates := strings.TrimSpace(m[2]); filepath.IsAbs(certificates) {
			brought.Data = []byte(strings.ReplaceAll(text, certificates, k.inside(certificates)))
			defer k.bringSettings(certificates, "", nil)
		}
	}
}
