package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
)

// isTurnedOff applies the settings by which its own agent turns a skill or a plugin off. A skill
// in a folder that several agents read stays on, since the others still load it.
func (e *Extension) isTurnedOff(all settings) bool {
	if e.Kind == evidence.KindPlugin {
		return e.isPluginOff(all)
	}
	if len(e.SharedWith) > 0 || e.plugin != nil {
		return false
	}
	switch e.client.Settings {
	case "claude":
		return all.last("skillOverrides", e.Name).Value() == "off"
	case "gemini":
		return e.Form == "skill" && all.lists(e.Name, "skills", "disabled")
	case "copilot":
		return e.Form == "skill" && all.lists(e.Name, "disabledSkills")
	case "codex":
		return slices.ContainsFunc(all.last("skills", "config").All(), func(n *document.Node) bool {
			return n.Get("enabled").False() && paths.Within(all.machine.abs(n.Get("path").Value()), e.at)
		})
	}
	return false
}

func (e *Extension) isPluginOff(all settings) bool {
	// An installed plugin lies in MARKETPLACE/PLUGIN, and is known as PLUGIN@MARKETPLACE.
	rel, _ := filepath.Rel(e.Place, e.at)
	market, rest, _ := strings.Cut(filepath.ToSlash(rel), "/")
	name, _, _ := strings.Cut(rest, "/")
	switch id := name + "@" + market; e.client.Settings {
	case "claude", "copilot":
		return all.last("enabledPlugins", id).False()
	case "codex":
		return all.last("plugins", id, "enabled").False()
	}
	// Gemini CLI keeps rules such as "!/home/me/*", of which the last that covers the project wins.
	off := false
	for _, rules := range all.all(e.Name, "overrides") {
		for _, rule := range rules.Values() {
			pattern, disables := strings.CutPrefix(rule, "!")
			dir, below := strings.CutSuffix(pattern, "*")
			if dir = filepath.Clean(dir); rules.config.Level == User &&
				(dir == all.machine.Dir || below && paths.Within(all.machine.Dir, dir)) {
				off = disables
			}
		}
	}
	return off
}
