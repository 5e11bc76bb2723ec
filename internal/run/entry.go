package run

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/judge/least"
	"belljar/internal/secret"
)

// setting is a variable that an entry of an agent's config sets, or a path that it names.
type setting struct {
	variable, value string   // the variable is empty for an argument
	path            string   // empty where the setting is the variable itself
	keys            []string // how a policy's settled list may spell it
	config          string
	own             bool // the config is the user's own, and did not come with a repository
}

func settingsOf(inv *agents.Inventory, entry *agents.Server) (all []setting) {
	if entry.Transport != "stdio" || entry.Err != nil || entry.Skip != "" {
		return nil
	}
	launch, config := inv.Launch(entry), entry.Config
	inProject := paths.Within(fileio.Real(config.Path), fileio.Real(inv.Machine.Dir)) && !homedir.IsIn(inv.Machine.Dir)
	base := setting{config: config.Path, own: config.Level == agents.User && !inProject}
	addPath := func(s setting) {
		found := pathsIn(s.value, launch.Dir, inv.Machine.Home)
		word := filepath.Join(launch.Dir, s.value)
		if found == nil && s.variable == "" && filepath.IsLocal(s.value) && fileio.IsDir(word) {
			// It may be a subcommand that a folder happens to be named after, so it is only reported.
			found, s.own = []string{word}, false
		}
		for _, s.path = range found {
			if s.keys = []string{s.path}; paths.Within(s.path, launch.Dir) {
				s.keys = append(s.keys, policy.Project+strings.TrimPrefix(s.path, launch.Dir))
			}
			all = append(all, s)
		}
	}
	args := launch.Argv[1:]
	if entry.WrappedBy() != "" {
		args = args[min(slices.Index(args, "--")+2, len(args)):]
	}
	for _, base.value = range args {
		addPath(base)
	}
	for _, base.variable = range slices.Sorted(maps.Keys(launch.Env)) {
		base.value, base.keys = launch.Env[base.variable], []string{base.variable}
		if least.CheckVariable(base.variable) == nil {
			all = append(all, base)
			if base.variable != "PATH" {
				addPath(base)
			}
		}
	}
	return all
}

// pathsIn returns the path, or the list of them, that a value is or that a --flag=value holds. A bare word is none.
func pathsIn(value, dir, home string) (found []string) {
	if _, rest, ok := strings.Cut(value, "="); ok && strings.HasPrefix(value, "-") {
		value = rest
	}
	if secret.Mask(value) != value {
		return nil
	}
	for text := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == filepath.ListSeparator }) {
		switch first, _, _ := strings.Cut(text, "/"); {
		case first == "." || first == "..":
			found = append(found, filepath.Join(dir, text))
		case first == "~" || filepath.IsAbs(text):
			found = append(found, policy.Expand(text, dir, home))
		case fileio.Exists(value) && filepath.IsAbs(value): // a name with a comma in it
			return []string{filepath.Clean(value)}
		default:
			return nil
		}
	}
	return found
}

// settingsFor returns those of the entries that start a policy's server in this folder.
func settingsFor(p policy.Policy) (all []setting) {
	if p.Path == "" {
		return nil
	}
	machine := agents.ThisMachine()
	// The agents' own configs, and then each that harden was given by name.
	seen := map[string]bool{}
	for _, from := range slices.Concat([]string{""}, p.Configs.Values()) {
		if seen[from] {
			continue
		}
		inv, err := agents.LoadConfigs(machine, slices.DeleteFunc([]string{from}, func(file string) bool { return file == "" }))
		if err != nil {
			continue // `status` reports a config that cannot be read
		}
		for _, entry := range inv.Servers {
			seen[entry.Config.Path] = true
			here := entry.Project == "" || paths.Within(machine.Dir, entry.Project)
			by := entry.WrappedBy()
			if by != "" && here && !entry.Disabled && fileio.Real(policy.Locate(by)) == fileio.Real(p.Path) {
				all = append(all, settingsOf(inv, entry)...)
			}
		}
	}
	return all
}

// isInForce reports whether this very process was started with a setting. Another
// agent's entry may name a variable that this one merely inherits, with another value.
func (s setting) isInForce(args []string) bool {
	if s.variable == "" {
		return slices.Contains(args, s.value)
	}
	value, set := os.LookupEnv(s.variable)
	return set && value == s.value
}
