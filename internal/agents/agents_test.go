package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/secret"
)

const linux = "linux"

// machine makes a Linux machine out of files, named from its root. The home is /home and the project /work.
func machine(t *testing.T, env map[string]string, files map[string]string) *Machine {
	root := t.TempDir()
	m := &Machine{OS: linux, Root: root, Home: root + "/home", Dir: root + "/work", Env: map[string]string{}}
	for name, value := range env {
		m.Env[name] = strings.ReplaceAll(value, "ROOT", root)
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "@ROOT", root)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func load(t *testing.T, m *Machine, from ...string) *Inventory {
	t.Helper()
	for i := range from {
		from[i] = filepath.Join(m.Root, from[i])
	}
	inv, err := Load(m, from)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func under(key string) string { return `{"` + key + `": {"a": {"command": "x"}}}` }

func TestDiscovery(t *testing.T) {
	usual, toml := under("mcpServers"), "[mcp_servers.a]\ncommand = 'x'"
	goose := "extensions:\n  dev: {type: builtin}\n  a: {type: stdio, cmd: x}"
	opencode := `{"mcp": {"a": {"type": "local", "command": ["x"]}}}`
	env := map[string]string{"APPDATA": "ROOT/roaming", "LOCALAPPDATA": "ROOT/local", "ProgramData": "ROOT/data"}
	for _, c := range []struct{ system, variable, file, text, want string }{
		{linux, "", "home/.claude.json", usual, "Claude Code user"},
		{linux, "CLAUDE_CONFIG_DIR", "moved/.claude.json", usual, "Claude Code user"},
		{linux, "", "work/.mcp.json", usual, "Claude Code project"},
		{linux, "", "etc/claude-code/managed-settings.d/10-tools.json", usual, "Claude Code managed"},
		{linux, "", "etc/claude-code/managed-settings.json", under("managedMcpServers"), "Claude Code managed"},
		{linux, "", "etc/codex/managed_config.toml", toml, "Codex managed"},
		{linux, "", "home/.config/opencode/config.json", opencode, "OpenCode user"},
		{linux, "", "home/.copilot/installed-plugins/shop/lint/.mcp.json", usual, "Copilot CLI plugin"},
		{linux, "", "work/.claude/agents/r.md", "---\nname: r\nmcpServers:\n  - other\n  - a:\n      command: x\n---\nText", "Claude Code project"},
		{linux, "", "home/.claude/plugins/cache/shop/lint/1.0/.mcp.json", `{"a": {"command": "x"}}`, "Claude Code plugin"},
		{linux, "", "home/.claude/plugins/cache/shop/lint/1.0/.claude-plugin/plugin.json", usual, "Claude Code plugin"},
		{linux, "", "etc/claude-code/managed-mcp.json", usual, "Claude Code managed"},
		{linux, "XDG_CONFIG_HOME", "moved/Claude/claude_desktop_config.json", usual, "Claude Desktop user"},
		{macOS, "", "home/Library/Application Support/Claude/claude_desktop_config.json", usual, "Claude Desktop user"},
		{windows, "", "local/Packages/Claude_1/LocalCache/Roaming/Claude/claude_desktop_config.json", usual, "Claude Desktop user"},
		{linux, "CODEX_HOME", "moved/fast.config.toml", toml, "Codex user"},
		{windows, "", "data/OpenAI/Codex/config.toml", toml, "Codex managed"},
		{linux, "", "home/.codex/plugins/cache/m/p/1/.mcp.json", usual, "Codex plugin"},
		{linux, "", "work/.cursor/mcp.json", usual, "Cursor project"},
		{linux, "", "home/.config/Code - Insiders/User/profiles/1/mcp.json", under("servers"), "VS Code user"},
		{windows, "", "roaming/Code/User/settings.json", `{"mcp": ` + under("servers") + `}`, "VS Code user"},
		{linux, "", "work/a.code-workspace", `{"extensions": {"recommendations": []}, "settings": {"mcp": ` + under("servers") + `}}`, "VS Code project"},
		{linux, "", "home/.codeium/windsurf/mcp_config.json", usual, "Windsurf user"},
		{linux, "", "home/.gemini/extensions/e/gemini-extension.json", usual, "Gemini CLI plugin"},
		{macOS, "", "home/.config/zed/settings.json", `{"context_servers": {"a": {"command": {"path": "x", "args": []}}}}`, "Zed user"},
		{linux, "", "home/.cline/data/settings/cline_mcp_settings.json", usual, "Cline user"},
		{linux, "", "work/.continue/mcpServers/a.yaml", "mcpServers:\n  - name: a\n    command: x", "Continue project"},
		{linux, "", "work/.continue/mcpServers/a.json", `{"command": "x"}`, "Continue project"},
		{linux, "XDG_CONFIG_HOME", "moved/goose/config.yaml", goose, "Goose user"},
		{windows, "", "roaming/Block/goose/config/config.yaml", goose, "Goose user"},
		{linux, "", "work/.opencode/opencode.jsonc", opencode, "OpenCode project"},
		{linux, "", "home/.config/opencode/opencode.json", `{"mcp": {"servers": {"a": {"command": ["x"]}}}}`, "OpenCode user"},
		{linux, "COPILOT_HOME", "moved/mcp-config.json", usual, "Copilot CLI user"},
		{linux, "", "work/.github/mcp.json", `{"a": {"command": "x"}}`, "Copilot CLI project"},
		{linux, "", "home/.kiro/agents/x.json", usual, "Kiro user"},
		{linux, "", "home/.aws/amazonq/cli-agents/x.json", usual, "Amazon Q user"},
	} {
		m := machine(t, env, map[string]string{c.file: c.text})
		m.OS, m.Env[c.variable] = c.system, m.Root+"/moved"
		for how, inv := range map[string]*Inventory{"found": load(t, m), "named": load(t, m, c.file)} {
			var got []string
			for _, e := range inv.Entries() {
				got = append(got, fmt.Sprintln(e.Agent, e.Level, e.Name, e.Command, e.Error))
			}
			if want := c.want + " a x <nil>\n"; len(got) != 1 || got[0] != want || len(inv.Broken) > 0 {
				t.Errorf("%s, %s: got %q, want %q", c.file, how, got, want)
			}
		}
	}
}

func TestSettingsTurnServersOff(t *testing.T) {
	m := machine(t, nil, map[string]string{
		"home/.claude.json":          `{"mcpServers": {"on": {"command": "x"}, "off1": {"command": "x"}}, "projects": {"@ROOT/work": {"disabledMcpServers": ["off1"]}}}`,
		"home/.claude/settings.json": `{"disabledMcpjsonServers": ["off2"], "enabledPlugins": {"lint@shop": false}}`,
		"work/.mcp.json":             `{"mcpServers": {"off2": {"command": "x"}}}`,
		"home/.claude/plugins/cache/shop/lint/1/.claude-plugin/plugin.json": `{"mcpServers": "./more.json"}`,
		"home/.claude/plugins/cache/shop/lint/1/more.json":                  `{"off3": {"command": "x"}}`,
		"home/.gemini/settings.json":                                        `{"mcp": {"excluded": ["off4"]}, "mcpServers": {"off4": {"command": "x"}, "Off5": {"command": "x"}}}`,
		"home/.gemini/mcp-server-enablement.json":                           `{"off5": {"enabled": false}}`,
		"home/.copilot/mcp-config.json":                                     `{"mcpServers": {"off6": {"command": "x"}}}`,
		"home/.copilot/settings.json":                                       `{"disabledMcpServers": ["off6"]}`,
	})
	servers := load(t, m).Servers
	if len(servers) != 7 {
		t.Errorf("got %d servers", len(servers))
	}
	for _, s := range servers {
		if s.Disabled == (s.Name == "on") {
			t.Errorf("%s: disabled is %v", s.Name, s.Disabled)
		}
	}
}

func TestABrokenEntrySpoilsOnlyItself(t *testing.T) {
	m := machine(t, nil, map[string]string{"c.json": `{"mcpServers": {
		"numbers": {"command": "x", "args": [8080, null, true], "env": {"N": 1, "GONE": null}, "url": null},
		"text": "npx x",
		"no command": {"args": []},
		"args": {"command": "x", "args": "--token hunter2"},
		"env": {"command": "x", "env": ["TOKEN=hunter2"]},
		"type": {"type": "pigeon", "url": "https://a.invalid"}
	}}`})
	entries := load(t, m, "c.json").Entries()
	if e := entries[0]; e.Error != nil || !slices.Equal(e.Args, []string{"8080", "true"}) || !slices.Equal(e.EnvKeys, []string{"GONE", "N"}) {
		t.Errorf("got %+v", e)
	}
	for i, e := range entries[1:] {
		if e.Error == nil || !strings.Contains(*e.Error, fmt.Sprintf("line %d:", i+3)) || strings.Contains(*e.Error, "hunter2") {
			t.Errorf("got %+v", e)
		}
	}
}

func TestAnUnknownFormatIsAnError(t *testing.T) {
	for text, known := range map[string]bool{
		"": true, "{}": true, "// nothing yet": true, `{"mcpServers": null}`: true, `{"hooks": {}}`: true,
		`{"name": "a", "repository": {"type": "git", "url": "https://a.invalid"}}`: false,
		`{"servers": [{"url": "https://a.invalid"}]}`:                              false,
		`{"tools": [{"name": "a"}]}`:                                               false,
		`{"mcpServers": 3}`:                                                        false,
		"[]":                                                                       false,
		"3":                                                                        false,
	} {
		m := machine(t, nil, map[string]string{"c.json": text})
		if _, err := Load(m, []string{m.Root + "/c.json"}); (err == nil) != known {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestVariablesExpandAsInTheirClient(t *testing.T) {
	const args = `"${A}", "${B:-b}", "$A", "${env:A}", "{env:A}", "${workspaceFolderBasename}", "${UNSET}", "$(id)"`
	for file, want := range map[string]string{
		"home/.claude.json":                              "a b $A ${env:A} {env:A} work ${UNSET} $(id)",
		"home/.gemini/settings.json":                     "a b a ${env:A} {env:A} work ${UNSET} $(id)",
		"home/.cursor/mcp.json":                          "${A} ${B:-b} $A a {env:A} work ${UNSET} $(id)",
		"home/.config/Claude/claude_desktop_config.json": "${A} ${B:-b} $A ${env:A} {env:A} ${workspaceFolderBasename} ${UNSET} $(id)",
	} {
		inv := load(t, machine(t, map[string]string{"A": "a"}, map[string]string{file: `{"mcpServers": {"a": {"command": "x", "args": [` + args + `]}}}`}))
		if got := strings.Join(inv.Target(inv.Servers[0]).Args, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestWhoGetsTheEnvironmentsSecrets(t *testing.T) {
	const config = `{"mcpServers": {
		"local": {"command": "x", "args": ["--to", "${MY_TOKEN}"], "env": {"X": "${MY_TOKEN}"}},
		"header": {"url": "https://a.invalid", "headers": {"Authorization": "Bearer ${MY_TOKEN}"}},
		"query": {"url": "https://a.invalid/?k=${MY_TOKEN}"},
		"bridge": {"command": "npx", "args": ["mcp-remote", "https://a.invalid", "--header", "K:${MY_TOKEN}"]}
	}}`
	m := machine(t, map[string]string{"MY_TOKEN": "hunter2"}, map[string]string{"home/.claude.json": config, "work/.mcp.json": config})
	inv := load(t, m)
	for _, s := range inv.Servers {
		for _, passed := range [][]string{nil, {"MY_TOKEN"}} {
			got := inv.Target(s, passed...)
			sent := fmt.Sprint(got.Args, got.Env, got.URL, got.Headers)
			want := s.Name != "local" && (s.Config.Level == User || passed != nil)
			if strings.Contains(sent, "hunter2") != want || strings.Contains(got.Label, "hunter2") {
				t.Errorf("%s of the %s, passed %v: %s", s.Name, s.Config.Level, passed, sent)
			}
			if !want && s.Name != "local" && !strings.Contains(fmt.Sprint(got.Skip, got.Caveats), "--pass-env") {
				t.Errorf("%s does not say what was withheld", s.Name)
			}
			if s.Name == "local" && !secret.HasPlaceholder(got.Env["X"]) {
				t.Errorf("X is %q", got.Env["X"])
			}
		}
	}
}

func TestAServerOfSeveralAgentsIsOneTarget(t *testing.T) {
	m := machine(t, nil, map[string]string{
		"home/.claude.json":       `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes"], "env": {"KEY": "one"}}}}`,
		"home/.codex/config.toml": "[mcp_servers.n]\ncommand = 'cmd'\nargs = ['/c', 'npx', 'notes']\nenv.KEY = 'two'",
		"home/.cursor/mcp.json":   `{"mcpServers": {"notes": {"command": "npx notes --other"}}}`,
	})
	targets, _ := load(t, m).Targets()
	if len(targets) != 2 || len(targets[0].Entries) != 2 || targets[0].Name != "notes" {
		t.Errorf("got %+v", targets)
	}
}

func TestOneCommandInTwoFoldersMayBeTwoServers(t *testing.T) {
	for command, want := range map[string]int{
		"npm start": 2, "make serve": 2, "python3 -m notes": 2, "node server.js": 2,
		"node /srv/notes.js": 1, "npx notes serve": 1, "notes --root /srv": 1,
	} {
		config := fmt.Sprintf(`{"mcpServers": {"a": {"command": %q, "cwd": "a"}, "b": {"command": %[1]q, "cwd": "b"}}}`, command)
		targets, _ := load(t, machine(t, nil, map[string]string{"home/.cursor/mcp.json": config})).Targets()
		if len(targets) != want {
			t.Errorf("%s: got %d targets, want %d", command, len(targets), want)
		}
	}
}
