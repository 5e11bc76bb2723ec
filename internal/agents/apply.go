package agents

import (
	"path"
	"strings"

	"belljar/internal/agents/document"
)

// applierNamed returns the function that applies one client's settings to one of
// its servers, by the name that the catalogue gives under "settings".
func applierNamed(name string) func(*Server, settings) {
	apply, known := map[string]func(*Server, settings){
		"": nil, "claude": applyClaude, "codex": applyCodex, "cursor": applyCursor, "vscode": applyVSCode,
		"gemini": applyGemini, "zed": applyZed, "goose": applyGoose, "opencode": applyOpenCode,
		"copilot": applyCopilot, "allowed-tools": applyAllowedTools,
	}[name]
	if !known {
		panic("agents.toml: unknown settings " + name)
	}
	return apply
}

func applyCodex(s *Server, _ settings) {
	if n := s.node.Get("default_tools_approval_mode"); n.Value() == "approve" {
		s.approve("*", s.Config, n)
	}
	for _, tool := range s.node.Get("tools").All() {
		if mode := tool.Get("approval_mode"); mode.Value() == "approve" {
			s.approve(tool.Key, s.Config, mode)
		} else if mode != nil {
			s.asked = append(s.asked, tool.Key)
		}
	}
}

func applyVSCode(s *Server, all settings) {
	if n := s.node.Get("sandboxEnabled"); n.True() {
		s.sandboxed = true
		s.approve("*", s.Config, n)
	}
	for _, key := range []string{"chat.tools.global.autoApprove", "chat.tools.autoApprove"} {
		if n := all.last(key); n.True() {
			s.approve("*", n.config, n.Node)
		}
	}
}

func applyGemini(s *Server, all settings) {
	s.Disabled = s.Disabled || all.lists(s.Name, "mcp", "excluded") ||
		len(all.last("mcp", "allowed").All()) > 0 && !all.lists(s.Name, "mcp", "allowed")
	for _, n := range all.all(strings.ToLower(s.Name), "enabled") {
		s.Disabled = s.Disabled || n.False() && strings.HasSuffix(n.config.Path, "enablement.json")
	}
}

func applyCursor(s *Server, all settings) {
	for _, list := range all.all("mcpAllowlist") {
		for _, rule := range list.All() {
			if server, tool, _ := strings.Cut(rule.Text, ":"); tool != "" &&
				(server == "*" || strings.EqualFold(server, s.Name)) {
				s.approve(tool, list.config, rule)
			}
		}
	}
}

func applyCopilot(s *Server, all settings) {
	s.Disabled = s.Disabled || all.lists(s.Name, "disabledMcpServers")
}

func applyZed(s *Server, all settings) {
	if n := all.last("agent", "tool_permissions", "default"); n.Value() == "allow" {
		s.approve("*", n.config, n.Node)
	}
	for _, rules := range all.all("agent", "tool_permissions", "tools") {
		for _, rule := range rules.All() {
			switch tool, own := strings.CutPrefix(rule.Key, "mcp:"+s.Name+":"); {
			case own && rule.Get("default").Value() == "allow":
				s.approve(tool, rules.config, rule)
			case own && rule.Get("default") != nil:
				s.asked = append(s.asked, tool)
			}
		}
	}
	if n := all.last("agent", "always_allow_tool_actions"); n.True() {
		s.approve("*", n.config, n.Node)
	}
}

func applyGoose(s *Server, all settings) {
	switch mode := all.last("GOOSE_MODE"); {
	case mode.Value() == "auto":
		s.approve("*", mode.config, mode.Node)
	case mode.Node == nil && (all.machine.Env["GOOSE_MODE"] == "" || all.machine.Env["GOOSE_MODE"] == "auto"):
		s.approve("*", s.Config, s.node)
	}
}

// applyOpenCode notes that OpenCode asks about nothing unless it is told to.
func applyOpenCode(s *Server, all settings) {
	if all.last("permissions").Node != nil {
		return
	}
	for _, permission := range all.all("permission") {
		for _, rule := range append([]*document.Node{{Key: "*", Text: permission.Text}}, permission.All()...) {
			if rule.Text != "ask" && rule.Text != "deny" {
				continue
			}
			if whole, _ := path.Match(rule.Key, s.Name+"_"); whole {
				return
			}
			if tool, ok := strings.CutPrefix(rule.Key, s.Name+"_"); ok {
				s.asked = append(s.asked, tool)
			}
		}
	}
	s.approve("*", s.Config, s.node)
}

// applyAllowedTools reads an agent file's "@server" and "@server/tool".
func applyAllowedTools(s *Server, _ settings) {
	for _, n := range s.Config.Doc.Root.Get("allowedTools").All() {
		if n.Text == "@"+s.Name {
			s.approve("*", s.Config, n)
		} else if tool, ok := strings.CutPrefix(n.Text, "@"+s.Name+"/"); ok {
			s.approve(tool, s.Config, n)
		}
	}
}
