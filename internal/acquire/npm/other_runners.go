package npm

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
	"belljar/internal/base/lazy"
)

// otherRunners are the runners that npm stands in for, with the files and variables that only they read.
var otherRunners = map[string]struct{ files, prefix string }{
	"pnpm": {"CONFIG/pnpm/rc CONFIG/pnpm/config.yaml pnpm-workspace.yaml", "PNPM_CONFIG_"},
	"yarn": {"~/.yarnrc.yml .yarnrc.yml", "YARN_"},
	"bun":  {"~/.bunfig.toml CONFIG/.bunfig.toml bunfig.toml", "BUN_CONFIG_"},
}

// decidingSetting matches their settings for a registry or a release's age, in any of their spellings.
var decidingSetting = lazy.Regexp(`(?im)^[ \t\[]*(?:install\.)?((?:@[\w.-]+:)?registry|registries|scopes|npm_?registry_?server|` +
	`npm_?scopes|minimum[-_]?release[-_]?age|npm_?minimal_?age_?gate)\b`)

// checkOtherRunner refuses the settings that would make pnpm, Yarn or Bun take other code than npm does.
func (m *manager) checkOtherRunner() error {
	runner := m.req.Settings.Runner
	other, ok := otherRunners[runner]
	if !ok {
		return nil
	}
	const why = "is not read by npm, which downloads in that runner's place"
	if runner == "pnpm" && (m.all.isOn("minimum-release-age") || m.unlisted["minimum-release-age"] != "") {
		return fetch.Refuse("pnpm's setting minimum-release-age", why)
	}
	for name := range strings.FieldsSeq(other.files) {
		file := m.path(strings.Replace(name, "CONFIG", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config"), 1))
		text, _ := fileio.ReadText(filepath.Clean(file), fetch.MaxSettings)
		if found := decidingSetting().FindSubmatch(text); found != nil {
			return fetch.Refuse(string(found[1])+" in "+homedir.Short(file), why)
		}
	}
	env := fetch.Environment()
	maps.Copy(env, m.req.Settings.Env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if rest, ok := strings.CutPrefix(strings.ToUpper(name), other.prefix); ok && decidingSetting().MatchString(rest) &&
			strings.TrimSuffix(env[name], "/") != cmp.Or(m.all.registryFor(m.req.Name), publicRegistry) {
			return fetch.Refuse("the variable "+name, why)
		}
	}
	return nil
}
