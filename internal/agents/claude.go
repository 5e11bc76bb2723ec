package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/secret"
)

// applyClaude applies Claude Code's settings, which lie in other files than its servers.
func applyClaude(s *Server, all settings) {
	s.Disabled = s.Disabled || claudeDisables(s, all)
	if s.inherits = claudeInherits(s.inherits, all); all.isOn("CLAUDE_CODE_MCP_ALLOWLIST_ENV") {
		s.inherits = nil
	}
	if mode := all.last("permissions", "defaultMode"); mode.Value() == "bypassPermissions" {
		s.approve("*", mode.config, mode.Node)
	}
	for _, verdict := range []string{"allow", "ask", "deny"} {
		for _, list := range all.all("permissions", verdict) {
			for _, rule := range list.All() {
				name, isMCP := strings.CutPrefix(rule.Text, "mcp__")
				server, tool, _ := strings.Cut(name, "__")
				switch {
				case !isMCP || server != s.Name && server != "*":
				case verdict == "allow":
					s.approve(cmp.Or(tool, "*"), list.config, rule)
				default:
					s.asked = append(s.asked, cmp.Or(tool, "*"))
				}
			}
		}
	}
}

func claudeDisables(s *Server, all settings) bool {
	c := s.Config
	project := cmp.Or(s.Project, c.Dir)
	if all.lists(s.Name, "projects", project, "disabledMcpServers") || all.lists(s.Name, "disabledMcpServers") ||
		all.lists(s.Name, "deniedMcpServers") || isDisabledPlugin(c, all) {
		return true
	}
	if c.Level == Project &&
		(all.lists(s.Name, "disabledMcpjsonServers") || all.lists(s.Name, "projects", project, "disabledMcpjsonServers")) {
		return true
	}
	// A managed list of servers shuts out all others.
	return c.Level != Managed && slices.ContainsFunc(all.configs, func(other *Config) bool {
		return other.Level == Managed && filepath.Base(other.Path) == "managed-mcp.json"
	})
}

// isDisabledPlugin looks up a plugin, which lies in cache/MARKETPLACE/PLUGIN, in enabledPlugins.
func isDisabledPlugin(c *Config, all settings) bool {
	if c.Level != Plugin {
		return false
	}
	_, rest, _ := strings.Cut(filepath.ToSlash(c.pluginRoot), "/plugins/cache/")
	parts := strings.Split(rest, "/")
	return len(parts) > 1 && all.last("enabledPlugins", parts[1]+"@"+parts[0]).False()
}

// claudeInherits adds the secrets that the settings put into the agent's
// environment, and takes out those that it is told to scrub.
func claudeInherits(names []string, all settings) []string {
	for _, env := range all.all("env") {
		for _, n := range env.All() {
			if secret.Holds(n.Key, n.Text) && !slices.Contains(names, n.Key) {
				names = append(slices.Clip(names), n.Key)
			}
		}
	}
	if !all.isOn("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB") {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		provider, _, _ := strings.Cut(name, "_")
		return slices.Contains([]string{"ANTHROPIC", "CLAUDE", "AWS", "GOOGLE", "AZURE"}, provider)
	})
}
