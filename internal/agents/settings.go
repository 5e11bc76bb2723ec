package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/secret"
)

// settings are all of one client's configs, which bear on each other's entries.
type settings struct {
	configs []*Config
	machine *Machine
}

// setting is one value of one config.
type setting struct {
	*document.Node
	config *Config
}

// all returns the value at a path in each config that has one.
func (s settings) all(path ...string) []setting {
	var found []setting
	for _, c := range s.configs {
		if n := c.Doc.Root.Get(path...); n != nil {
			found = append(found, setting{n, c})
		}
	}
	return found
}

// last returns the value that wins: a project's over the user's. Its Node is nil if there is none.
func (s settings) last(path ...string) setting {
	if found := s.all(path...); len(found) > 0 {
		return found[len(found)-1]
	}
	return setting{}
}

// lists reports whether a name is in the list at a path, in any config.
func (s settings) lists(name string, path ...string) bool {
	return slices.ContainsFunc(s.all(path...), func(list setting) bool {
		return slices.ContainsFunc(list.All(), func(item *document.Node) bool {
			return item.Text == name || item.Get("serverName").Value() == name
		})
	})
}

// isOn reports whether a switch is set in the environment, or in the one that the settings give the agent.
func (s settings) isOn(variable string) bool {
	return s.last("env", variable).True() || document.NewString(s.machine.Env[variable]).True()
}

// holdsSettings is false for a plugin's or a skill's file, which cannot change the agent's settings,
// and so cannot hide its own parts.
func (c *Config) holdsSettings() bool { return c.Level != Plugin && filepath.Ext(c.Path) != ".md" }

// applySettings works out what is turned off, approved and inherited.
func (inv *Inventory) applySettings() {
	byClient := map[*Client][]*Config{}
	for _, c := range inv.Configs {
		if c.holdsSettings() {
			byClient[c.Client] = append(byClient[c.Client], c)
		}
	}
	for _, e := range inv.Extensions {
		e.Disabled = e.plugin.isOff() || e.isTurnedOff(settings{byClient[e.client], inv.Machine})
	}
	for _, s := range inv.Servers {
		client := s.Config.Client
		s.Disabled = s.Disabled || inv.ownerOf(s.Config).isOff()
		if !client.WithholdsSecrets {
			s.inherits = inv.secrets
		}
		if client.apply != nil {
			client.apply(s, settings{byClient[client], inv.Machine})
		}
	}
	for i := range inv.Hooks {
		h := &inv.Hooks[i]
		h.applySettings(inv.secrets, settings{byClient[h.config.Client], inv.Machine})
		h.Disabled = h.Disabled || inv.ownerOf(h.config).isOff()
	}
}

func (inv *Inventory) settingsOf(client *Client) settings {
	return settings{slices.DeleteFunc(slices.Clone(inv.Configs), func(c *Config) bool {
		return c.Client != client || !c.holdsSettings()
	}), inv.Machine}
}

// Scrubs reports whether the setting that a client's Scrub names is on.
func (inv *Inventory) Scrubs(client *Client) bool {
	s := inv.settingsOf(client)
	return s.isOn("CLAUDE_CODE_MCP_ALLOWLIST_ENV") ||
		s.last("shell_environment_policy", "ignore_default_excludes").False() ||
		s.last("security", "environmentVariableRedaction", "enabled").True()
}

// IsAskedAbout reports whether the agent already asks before a tool, as far as its settings can make it.
func (s *Server) IsAskedAbout(tool string) bool {
	canForce := strings.Contains(s.Config.Client.Remedies.Ask, "TOOL")
	return slices.Contains(s.asked, tool) || slices.Contains(s.asked, "*") || !canForce && len(s.approved) == 0
}

func (h *Hook) applySettings(secrets []string, s settings) {
	h.Disabled = h.Disabled || isDisabledPlugin(h.config, s) || h.isSwitchedOff(s)
	h.Inherits = []string{}
	if h.Policy != "" || s.last("security", "environmentVariableRedaction", "enabled").True() {
		return
	}
	for _, name := range claudeInherits(secrets, s) {
		if h.Command != "" || slices.Contains(h.allowed, name) {
			h.Inherits = append(h.Inherits, name)
		}
	}
}

// isSwitchedOff applies an agent's switches for all hooks. They do not reach a setting
// such as apiKeyHelper, and only an administrator's reach a managed hook.
func (h *Hook) isSwitchedOff(s settings) bool {
	isManaged := func(c *Config) bool { return c.Level == Managed }
	switch client := h.config.Client; {
	case h.isSetting:
		return false
	case client.Settings == "gemini":
		return s.last("hooksConfig", "enabled").False()
	case client.Settings != "claude" && client.Settings != "copilot" && client.Name != Unknown:
		return false
	}
	off, only := s.last("disableAllHooks"), s.last("allowManagedHooksOnly")
	return off.True() && (!isManaged(h.config) || isManaged(off.config)) ||
		only.True() && isManaged(only.config) && !isManaged(h.config)
}

// secretNames returns the names of the variables that hold a secret, sorted.
func secretNames(env map[string]string) []string {
	var names []string
	for name, value := range env {
		if secret.Holds(name, value) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
