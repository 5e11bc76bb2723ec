package agents

import (
	"strings"

	"belljar/internal/agents/document"
)

// Commands returns the shell lines that a config has its agent run, besides
// its servers: hooks, a status line, helpers that print a key, and the like.
//
// Inventory.Hooks has only those that the catalogue knows, with their secrets masked. This goes by the look of
// each key, and so errs towards too many: what they run must be protected even under a setting that is new.
func (inv *Inventory) Commands(c *Config) (lines []string) {
	servers := map[*document.Node]bool{}
	for _, s := range inv.Servers {
		servers[s.node] = true
	}
	var walk func(n *document.Node)
	walk = func(n *document.Node) {
		for _, item := range n.All() {
			key := strings.ToLower(item.Key)
			runs := strings.HasSuffix(key, "command") || strings.HasSuffix(key, "helper") || key == "notify" || key == "bash"
			switch {
			case servers[item]:
			case runs && item.Is(document.List):
				lines = append(lines, expandingShellLine(item.Values()))
			case key == "command" && n.Get("args").Is(document.List):
				lines = append(lines, expandingShellLine(append([]string{item.Text}, n.Get("args").Values()...)))
			case runs && item.Is(document.String):
				lines = append(lines, item.Text)
			default:
				walk(item)
			}
		}
	}
	walk(c.Doc.Root)
	return lines
}

// Variable returns what a variable is in a config's commands, the agent's own such as CLAUDE_PROJECT_DIR included.
func (inv *Inventory) Variable(c *Config, name string) string {
	e := inv.expander(&Server{Config: c}, c.Dir, isHarmless)
	if value, ok := e.builtIn(name, braces); ok {
		return value
	} else if strings.HasSuffix(name, "_PROJECT_DIR") {
		return c.Dir
	}
	return inv.Machine.Env[name]
}
