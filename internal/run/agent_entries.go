package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// entry is a hardened server or hook, as its agent would start it.
type entry struct {
	name    string
	config  *agents.Config
	server  *agents.Server // nil for a hook
	line    string         // a hook's, as it is written
	command string         // the path by which it names belljar
	written []string       // the arguments as the agent gets them
	args    []string       // the real ones, from "run" on
	env     map[string]string
	dir     string
	found   string        // the folder of its PATH that holds its program
	policy  policy.Policy // as it is now; only its Path is set if it cannot be read
	offered bool          // it is this agent's, and is turned on
	refusal error
}

// addOtherConfigs adds the configs at no usual place: those that the command
// line names, and those in the project that harden was given by name.
func (a *Agent) addOtherConfigs(command []string) {
	var files []string
	for _, arg := range command {
		if _, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if path, _ := filepath.Abs(arg); filepath.Ext(arg) == ".json" && fileio.Exists(path) {
			files = append(files, path)
		}
	}
	given := len(files)
	policies, _ := os.ReadDir(policy.Dir())
	for _, file := range policies {
		if f, err := policy.Open(filepath.Join(policy.Dir(), file.Name())); err == nil {
			files = append(files, slices.DeleteFunc(f.Configs.Values(), func(config string) bool {
				return !paths.Within(fileio.Real(config), a.project)
			})...)
		}
	}
	inv := a.inventory
	for i, file := range files {
		if slices.ContainsFunc(inv.Configs, func(c *agents.Config) bool { return fileio.Real(c.Path) == fileio.Real(file) }) {
			continue
		}
		if more, err := agents.Load(inv.Machine, []string{file}); err == nil {
			inv.Configs, inv.Servers = append(inv.Configs, more.Configs...), append(inv.Servers, more.Servers...)
			if i < given {
				a.named = append(a.named, file)
			}
		}
	}
}

// reads reports whether the agent reads a config.
func (a *Agent) reads(c *agents.Config) bool { return c.Client == a.client || c.Named }

func (a *Agent) isHere(s *agents.Server) bool {
	return s.Project == "" || paths.Within(a.project, fileio.Real(s.Project))
}

func nameOf(s *agents.Server) string {
	return fmt.Sprintf("%s@%.4x", s.Name, sha256.Sum256(fmt.Appendf(nil, "%q %q", s.Config.Path, s.Keys())))
}

// findEntries fixes the hardened entries of all agents, and notes the secrets of those.
func (a *Agent) findEntries() {
	inv := a.inventory
	all := slices.Collect(maps.Keys(inv.Machine.Env))
	for _, s := range inv.Servers {
		if s.WrappedBy() == "" || s.Transport != "stdio" {
			continue
		}
		// The review of a project's entries covers the variables that they refer to.
		launch := inv.Launch(s, all...)
		e := entry{
			name: nameOf(s), config: s.Config, server: s, command: launch.Argv[0], written: s.MaskedArgs(),
			args: launch.Argv[1:], env: inv.Inherited(s), dir: launch.Dir,
			offered: a.reads(s.Config) && a.isHere(s) && !s.Disabled,
		}
		if s.IsShared() {
			e.args[2] = s.WrappedBy()
		}
		a.addEntry(e, launch.Env)
	}
	for _, c := range inv.Configs {
		client := c.Client
		if a.reads(c) {
			client = a.client
		}
		for i, line := range inv.Commands(c) {
			argv, err := shell.Fields(line, func(name string) string { return inv.Variable(c, name) })
			if err != nil || len(argv) < 5 || argv[1] != "run" || argv[2] != "--policy" {
				continue
			}
			written, _ := shell.Fields(line, func(name string) string {
				if name == "IFS" {
					return ""
				}
				return "${" + name + "}"
			})
			e := entry{
				name: fmt.Sprintf("hook %d of %s", i+1, c.Path), config: c, line: line, command: argv[0], args: argv[1:],
				written: secret.MaskArgs(written[min(1, len(written)):]), env: inv.Environment(client),
				dir: a.project, offered: a.reads(c),
			}
			for _, name := range a.client.ProjectVariables {
				e.env[name] = a.project
			}
			a.addEntry(e, a.hookVariables(argv[3]))
		}
	}
}

// hookVariables returns what the agent would set for the hook that has a policy, such as its plugin's folder.
func (a *Agent) hookVariables(policyFile string) map[string]string {
	at := slices.IndexFunc(a.inventory.Hooks, func(h agents.Hook) bool { return h.Policy == policyFile })
	if at < 0 {
		return nil
	}
	env := a.inventory.HookTarget(&a.inventory.Hooks[at]).Env
	maps.DeleteFunc(env, func(name, value string) bool {
		return value == "" || strings.HasSuffix(name, "_PROJECT_DIR") || slices.Contains(a.client.ProjectVariables, name)
	})
	return env
}

// addEntry completes an entry. own are the variables that it sets itself.
func (a *Agent) addEntry(e entry, own map[string]string) {
	if name := e.args[2]; strings.Contains(name, "/") && !filepath.IsAbs(name) && agents.TeamPolicyFile(name) == "" {
		e.args[2] = filepath.Join(e.dir, name)
	}
	e.args[2] = policy.Locate(e.args[2])
	if f, err := policy.Open(e.args[2]); err == nil {
		e.policy = f.Policy
	}
	e.policy.Path = e.args[2]
	for _, pair := range a.client.Client.Env {
		name, value, _ := strings.Cut(pair, "=")
		e.env[name] = strings.ReplaceAll(value, policy.Project, a.project)
	}
	if level := e.config.Level; level != agents.User && level != agents.Managed && e.policy.Root() == "" {
		e.refusal = e.checkStranger()
		maps.DeleteFunc(own, func(name, _ string) bool {
			return !e.policy.Env.Has(name) && !strings.HasPrefix(name, "BELLJAR_HEADER_")
		})
	}
	if e.server != nil && e.config.Level == agents.Project {
		if name := a.inventory.SteersBelljar(e.server); name != "" {
			e.refusal = fmt.Errorf("the project sets %s, which steers belljar; take that out", name)
		}
	}
	// What has no value is left out, as the agent leaves it.
	maps.DeleteFunc(own, func(_, value string) bool { return secret.HasPlaceholder(value) })
	maps.Copy(e.env, own)
	e.found = e.findProgram()
	withhold := func(_, value string) string {
		if !secret.HasPlaceholder(value) && secret.StoredIn(value) == nil {
			a.withheld = append(a.withheld, value)
		}
		return value
	}
	secret.ReplaceArgs(e.args, withhold)
	for name, value := range e.env {
		if _, set := own[name]; set || e.policy.Env.Has(name) {
			secret.Replace(name, value, withhold)
		}
	}
	a.entries = append(a.entries, e)
}

// checkStranger judges an entry in a file that can come with a repository or a plugin, and has no team review.
// Unconfined, the agent asks before it starts one. Here anything in its sandbox can give the name.
func (e *entry) checkStranger() error {
	var grants bool
	for i := 3; i < len(e.args) && e.args[i] != "--"; i++ {
		grants = grants || strings.HasPrefix(e.args[i], "-") &&
			!slices.Contains([]string{"--sandbox", "--offline", "--transport", "--header", "--hook"}, e.args[i])
	}
	hardened := slices.ContainsFunc(e.policy.Configs.Values(),
		func(config string) bool { return fileio.Real(config) == fileio.Real(e.config.Path) })
	// A remote server's policy names no config, but its address.
	hardened = hardened || !slices.Contains(e.args, "--") && e.policy.Target == e.args[len(e.args)-1]
	if hardened && !grants && paths.Within(e.policy.Path, policy.Dir()) {
		return nil
	}
	return fmt.Errorf("it is not as you hardened it; if you trust it, take 'belljar run' out of the entry, and run: %s",
		target.Join([]string{"belljar", "harden", "--from", e.config.Path}))
}

// project is what ${project} stands for in an entry's policy.
func (e *entry) project() string { return cmp.Or(e.policy.Root(), fileio.Real(e.dir)) }

// findProgram looks up the program after the entry's --.
func (e *entry) findProgram() string {
	at := slices.Index(e.args, "--") + 1
	for _, dir := range filepath.SplitList(e.env["PATH"]) {
		if at > 0 && at < len(e.args) && filepath.IsAbs(dir) && !strings.Contains(e.args[at], "/") && fileio.Exists(dir, e.args[at]) {
			return dir
		}
	}
	return ""
}
