package agents

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// ExtensionTargets returns each distinct plugin, skill and hook once. Parts follow what brings them.
func (inv *Inventory) ExtensionTargets() (targets []target.Target) {
	places := map[string]int{}
	add := func(t target.Target, entry evidence.Entry) {
		if entry.Name, entry.Args, entry.EnvKeys = t.Name, []string{}, []string{}; entry.Disabled {
			t.Skip, t.Err = "it is disabled in "+entry.Agent, nil
		}
		at, seen := places[t.Name]
		if !seen {
			at, places[t.Name], targets = len(targets), len(targets), append(targets, t)
		} else if targets[at].Skip != "" {
			t.Entries = targets[at].Entries
			targets[at] = t // this agent may have it on
		}
		targets[at].Entries = append(targets[at].Entries, entry)
	}
	hooksOf := map[*Extension][]*Hook{}
	for i := range inv.Hooks {
		owner := inv.ownerOf(inv.Hooks[i].config)
		hooksOf[owner] = append(hooksOf[owner], &inv.Hooks[i])
	}
	for _, e := range append(slices.Clip(inv.Extensions), nil) {
		if e != nil {
			add(inv.extensionTarget(e), evidence.Entry{
				Agent: e.Agent, File: e.File, Level: string(e.Level), Disabled: e.Disabled,
			})
		}
		for _, h := range hooksOf[e] {
			entry := evidence.Entry{
				Agent: h.Agent, File: h.File, Line: h.Line, Level: string(h.config.Level), Command: h.Command, URL: h.URL,
				Disabled: h.Disabled, Policy: h.Policy,
			}
			if h.Policy != "" {
				entry.ConfinedBy = "belljar"
			}
			add(inv.HookTarget(h), entry)
		}
	}
	return targets
}

func (inv *Inventory) extensionTarget(e *Extension) target.Target {
	t := target.Target{
		Kind: target.Skill, Name: e.Name, Label: homedir.Short(e.at), Path: e.path, Dir: e.project,
		PartOf: e.PartOf, Found: true,
	}
	if e.Error != "" {
		t.Err = errors.New(e.Error)
	}
	if e.plugin != nil {
		t.Root, t.Env = e.plugin.path, inv.pluginVariables(e.plugin)
	}
	if e.Kind == evidence.KindPlugin {
		t.Kind, t.Root, t.Env = target.Plugin, e.path, inv.pluginVariables(e)
		// Where several plugins share a folder, the first stands for its other files.
		earlier := true
		for _, other := range inv.Extensions {
			earlier = earlier && other != e
			isTwin := other.path == e.path && other.Kind == e.Kind && (!earlier || other.Name == e.Name)
			if !isTwin && paths.Within(other.path, e.path) && !slices.Contains(t.Without, other.path) {
				t.Without = append(t.Without, other.path)
			}
		}
	}
	return t
}

// pluginVariables returns what agents set for a plugin's programs. Its settings are left empty, and so get canaries.
func (inv *Inventory) pluginVariables(e *Extension) map[string]string {
	data := inv.Machine.pluginData(strings.ReplaceAll(e.Name, ".", "-"))
	env := map[string]string{
		"CLAUDE_PLUGIN_ROOT": e.path, "PLUGIN_ROOT": e.path, "CLAUDE_PLUGIN_DATA": data, "PLUGIN_DATA": data,
	}
	for _, option := range e.options {
		env[optionVariable(option)] = ""
	}
	return env
}

var (
	notInName      = lazy.Regexp(`\W`)
	agentsVariable = lazy.Regexp(`\$\{(/|pathSeparator|(?:env|localEnv):\w+|user_config\.[\w-]+)\}`)
)

func optionVariable(option string) string {
	return "CLAUDE_PLUGIN_OPTION_" + strings.ToUpper(notInName().ReplaceAllString(option, "_"))
}

// forShell rewrites the references that an agent fills in itself, and that a shell would refuse.
func forShell(line string) string {
	return agentsVariable().ReplaceAllStringFunc(line, func(reference string) string {
		inner := reference[2 : len(reference)-1]
		if option, ok := strings.CutPrefix(inner, "user_config."); ok {
			return "${" + optionVariable(option) + "}"
		} else if _, name, ok := strings.Cut(inner, ":"); ok {
			return "${" + name + "}"
		}
		return "/"
	})
}

// HookTarget returns a hook as a target. Like a server's, its command and variables may hold real secrets.
func (inv *Inventory) HookTarget(h *Hook) target.Target {
	c, trigger := h.config, h.trigger
	trigger.Command = forShell(trigger.Command)
	t := target.Target{
		Kind: target.Hook, Name: h.Name, Trigger: &trigger, PartOf: h.PartOf, Dir: c.Dir,
		Env: map[string]string{}, Found: true,
	}
	t.Label = secret.Mask(cmp.Or(h.trigger.Command, trigger.URL, trigger.Prompt))
	if owner := inv.ownerOf(c); owner != nil {
		t.Root, t.Dir = owner.root(), owner.project
		if plugin := cmp.Or(owner.plugin, owner); t.Root != "" {
			t.Env = inv.pluginVariables(plugin)
		}
		if owner.Kind == evidence.KindSkill && owner.File != owner.at {
			t.Env["CLAUDE_SKILL_DIR"] = owner.path
		}
	} else if c.isPluginsHooks() {
		t.Root, t.Env["CLAUDE_PLUGIN_ROOT"] = c.pluginRoot, c.pluginRoot // only its hooks were named, so it is no target itself
	}
	for _, name := range c.Client.ProjectVariables {
		t.Env[name] = t.Dir
	}
	for name, value := range map[string]string{
		"CLAUDE_PROJECT_DIR": t.Dir, "CURSOR_PLUGIN_ROOT": t.Root, "COPILOT_PLUGIN_ROOT": t.Root, "extensionPath": t.Root,
		"userHome": inv.Machine.Home,
	} {
		if value != "" && strings.Contains(trigger.Command+trigger.In, name) {
			t.Env[name] = value
		}
	}
	for _, n := range cmp.Or(h.node.Get("env"), h.node.Get("options", "env")).All() {
		if n.Key != "" {
			t.Env[n.Key] = n.Text
		}
	}
	trigger.In = inv.startsIn(h, &t)
	return t
}

// startsIn returns the folder in which a hook starts, or "" for its project. A
// stranger's hook stays in its own folders.
func (inv *Inventory) startsIn(h *Hook, t *target.Target) string {
	in, c := h.trigger.In, h.config
	for name, value := range t.Env {
		in = strings.ReplaceAll(in, "${"+name+"}", value)
	}
	switch {
	case in != "":
		in = inv.Machine.absIn(cmp.Or(t.Root, t.Dir), in)
	case t.Root != "" && strings.HasPrefix(h.trigger.Command, "./") &&
		fileio.Exists(t.Root, strings.Fields(h.trigger.Command)[0]):
		in = t.Root
	case c.Client.Settings == "cursor" && c.Level == User:
		in = c.pluginRoot // the folder of its hooks.json
	}
	if in == t.Dir ||
		c.Level != User && c.Level != Managed && !paths.Within(fileio.Real(in), fileio.Real(t.Dir), cmp.Or(t.Root, t.Dir)) {
		return ""
	}
	return in
}
