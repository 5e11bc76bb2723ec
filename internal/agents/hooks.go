package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Hook is what an agent does by itself at an event: it runs a command, calls a URL or
// prompts a model. Secrets are masked.
type Hook struct {
	Name     string   `json:"name"`
	Agent    string   `json:"agent"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Event    string   `json:"event"`
	Matcher  string   `json:"matcher,omitempty"`
	Command  string   `json:"command"`
	URL      string   `json:"url"`
	Prompt   string   `json:"prompt,omitempty"`
	PartOf   string   `json:"part_of,omitempty"` // the plugin or skill that brings it
	Disabled bool     `json:"disabled"`
	Policy   string   `json:"policy,omitempty"` // the file that belljar confines it to
	Inherits []string `json:"inherits"`         // the names of the secrets that it gets from the agent's environment

	config    *Config
	node      *document.Node // its entry, or nil if it is a file of its own
	trigger   target.Trigger // as it is written, secrets and all
	wrapper   HookWrapper
	label     string   // what its entry calls it
	isSetting bool     // it is not under "hooks", so the switches for those leave it on
	allowed   []string // the variables that an HTTP hook may send
}

// hook completes a trigger that a config's entry holds.
func (c *Config) hook(n *document.Node, t target.Trigger) Hook {
	t.Agent, t.File, t.Line = c.Client.Name, c.Path, 1
	if n != nil {
		t.Line = cmp.Or(n.Get("command"), n).Line
	}
	return Hook{
		Agent: t.Agent, File: t.File, Line: t.Line, Event: t.Event, Matcher: secret.Mask(t.Matcher),
		Command: secret.Mask(t.Command), URL: secret.Mask(t.URL), Prompt: secret.Mask(t.Prompt),
		config: c, node: n, trigger: t, label: n.First("name", "label").Value(), allowed: n.Get("allowedEnvVars").Values(),
	}
}

// hooks reads all that a file has the agent do by itself.
func (c *Config) hooks() ([]Hook, error) {
	root := c.Doc.Root
	if c.holds != "" {
		return c.background(c.holds, cmp.Or(root.Get(c.holds), root)), nil
	}
	var hooks []Hook
	switch events := root.Get("hooks"); {
	case c.isManifest():
		for _, inline := range c.inlineOrIncluded(events, "") {
			hooks = append(hooks, c.eventHooks(cmp.Or(inline.Get("hooks"), inline))...)
		}
		hooks = append(hooks, c.manifestBackground()...)
	case events.Is(document.String) && filepath.Ext(c.Path) == ".md" && strings.Contains(events.Text, ":"):
		return nil, c.errorAt(fmt.Errorf("line %d: its hooks are not valid YAML", events.Line))
	case events.Is(document.List):
		for _, n := range events.All() {
			hooks = append(hooks, c.action(n.Get("trigger").Value(), n, n.Get("action"))...)
		}
	default:
		hooks = append(c.eventHooks(events), c.background(languageServers, root.Get(languageServers))...)
	}
	if filepath.Ext(c.Path) != ".md" {
		hooks = slices.Concat(hooks, c.action(root.Get("when", "type").Value(), root, root.Get("then")), c.settingHooks(),
			c.taskHooks())
	}
	c.understood = c.understood || len(hooks) > 0
	return hooks, nil
}

// eventHooks reads a map from events to their hooks.
func (c *Config) eventHooks(events *document.Node) (hooks []Hook) {
	if !events.Is(document.Map) {
		return nil
	}
	c.understood = true
	for _, event := range events.All() {
		for _, group := range event.All() {
			// Some clients group hooks by a matcher; others list them directly.
			for _, n := range append([]*document.Node{group}, group.Get("hooks").All()...) {
				hooks = append(hooks, c.action(event.Key, group, n)...)
			}
		}
	}
	return hooks
}

// action reads one thing to do at an event. A command that differs by system is a hook for each form.
func (c *Config) action(event string, group, n *document.Node) (hooks []Hook) {
	if event == "" {
		return nil
	}
	add := func(t target.Trigger) {
		t.Event, t.Matcher, t.In = event, group.Get("matcher").Value(), n.First("cwd", "working_directory").Value()
		h := c.hook(n, t)
		// Only Kiro has this switch. Other agents run a hook that says so.
		h.Disabled = group.Get("enabled").False() && c.Client.Settings == "allowed-tools"
		h.label = cmp.Or(h.label, group.Get("name").Value())
		h.seeThrough()
		hooks = append(hooks, h)
	}
	var lines []string
	for _, key := range []string{"command", "bash", "exec", "linux", "osx"} {
		if line := commandLine(n.Get(key), n.Get("args")); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
			add(target.Trigger{Command: line})
		}
	}
	switch windows := n.First("powershell", "windows").Value(); {
	case len(lines) > 0:
	case windows != "":
		add(target.Trigger{Command: windows})
	case n.Get("url").Value() != "":
		add(target.Trigger{URL: n.Get("url").Text})
	case n.Get("prompt").Value() != "":
		add(target.Trigger{Prompt: n.Get("prompt").Text})
	}
	return hooks
}
