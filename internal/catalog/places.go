package catalog

import "strings"

// Place is a folder from which an agent loads whatever is put there.
type Place struct {
	Config
	Holds Holding
	// Depth says how far below the folder a plugin lies, at most.
	Depth int
}

// Holding is what a Place holds.
type Holding string

// The things that a place can hold.
const (
	Skills    Holding = "skills"    // folders with a SKILL.md
	Commands  Holding = "commands"  // prompts, a file each
	Subagents Holding = "subagents" // likewise
	Plugins   Holding = "plugins"
	Programs  Holding = "programs" // hooks, each an executable that is named for its event
	Modules   Holding = "modules"  // JavaScript that the agent imports as it starts
)

// The files in which any plugin may name its parts, besides its manifest.
const (
	PluginConfigs         = "{.mcp.json,mcp.json,.github/mcp.json,hooks.json,hooks/hooks.json,com.github.copilot/hooks/hooks.json,settings.json}"
	PluginLanguageServers = "{.lsp.json,lsp.json,.github/lsp.json}"
	PluginMonitors        = "monitors/monitors.json"
)

// loaded returns the patterns of the files that an agent obeys in a place. A plugin keeps its
// dependencies and state beside its code, so only the files that declare its parts count.
func (a *Agent) loaded(p Place) string {
	if p.Holds != Plugins {
		return p.Path + "/"
	}
	files := append([]string{
		".mcp.json", "mcp.json", "hooks.json", ".lsp.json", "lsp.json", "hooks/hooks.json", PluginMonitors,
		"skills/*/SKILL.md", "commands/*.md", "agents/*.md",
	}, a.Manifests...)
	return p.Path + "/**/{" + strings.Join(files, ",") + "}"
}
