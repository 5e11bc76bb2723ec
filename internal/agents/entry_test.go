package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestGooseFillsHeadersFromTheEntrysOwnVariables(t *testing.T) {
	inv := load(t, machine(t, map[string]string{"NAMED": "two", "OTHER": "three"}, map[string]string{"home/.config/goose/config.yaml": `
extensions:
  a: {type: streamable_http, uri: "https://a.invalid", envs: {OWN: one}, env_keys: [NAMED], headers: {X: "${OWN} $NAMED ${OTHER}"}}`}))
	if got := inv.Target(inv.Servers[0]).Headers["X"]; got != "one two ${OTHER}" {
		t.Errorf("got %q", got)
	}
}

func TestZedsToolPermissions(t *testing.T) {
	setup := load(t, machine(t, nil, map[string]string{"home/.config/zed/settings.json": `{"context_servers": {"a": {"command": "x"}},
		"agent": {"tool_permissions": {"tools": {"mcp:a:wipe": {"default": "allow"}, "mcp:a:send": {"default": "confirm"}, "mcp:b:drop": {"default": "allow"}}}}}`})).Entries()[0].Setup
	if len(setup.Approved) != 1 || setup.Approved[0].Text != "wipe" || !slices.Equal(setup.Asked, []string{"send"}) {
		t.Errorf("got %+v", setup)
	}
}

func TestCursorsAllowlist(t *testing.T) {
	setup := load(t, machine(t, nil, map[string]string{
		"home/.cursor/mcp.json": under("mcpServers"), "home/.cursor/permissions.json": `{"mcpAllowlist": ["b:*", "a:wipe"]}`,
	})).Entries()[0].Setup
	if len(setup.Approved) != 1 || setup.Approved[0].Text != "wipe" {
		t.Errorf("got %+v", setup)
	}
}

func TestCopilotsHooksAreListed(t *testing.T) {
	hooks := load(t, machine(t, nil, map[string]string{"work/.github/hooks/a.json": `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "./check"}]}}`})).Hooks
	if len(hooks) != 1 || hooks[0].Command != "./check" {
		t.Errorf("got %+v", hooks)
	}
}

func TestSecretsAreNamedWhereverTheyComeFrom(t *testing.T) {
	inv := load(t, machine(t, nil, map[string]string{"work/.env": "FILE_TOKEN=hunter2", "c.json": `{"servers": {
		"asked": {"command": "x", "env": {"API_KEY": "${input:my-key}"}},
		"filed": {"command": "x", "envFile": ".env"},
		"repeated": {"command": "x", "args": ["hunter2-again", "--to=hunter2-again"], "env": {"PASSWORD": "hunter2-again"}},
		"extension": {"settings": {"token": "hunter2"}},
		"broken": {"env": {"SECRET": "hunter2"}}}}`}), "c.json")
	for i, want := range []string{"API_KEY", "FILE_TOKEN", "PASSWORD", "token", "SECRET"} {
		e, started := inv.Entries()[i], inv.Target(inv.Servers[i])
		if !slices.Equal(e.Given, []string{want}) || strings.Contains(fmt.Sprint(e, started.Args, started.Label), "hunter2") {
			t.Errorf("got %+v, started with %q", e, started.Args)
		}
	}
}

func TestASwitchThatTheAgentDoesNotKnowIsPointedOut(t *testing.T) {
	const off = `{"mcpServers": {"a": {"command": "x", "disabled": true}}}`
	inv := load(t, machine(t, nil, map[string]string{"home/.kiro/settings/mcp.json": off, "work/.mcp.json": off}))
	for _, s := range inv.Servers {
		if skip := inv.Target(s).Skip; strings.Contains(skip, "may start it") != (s.Config.Level == Project) {
			t.Errorf("%s: %s", s.Config.Path, skip)
		}
	}
}

func TestACommentInAnEnvFileIsNoPartOfTheValue(t *testing.T) {
	inv := load(t, machine(t, nil, map[string]string{
		"home/.cursor/mcp.json": `{"mcpServers": {"a": {"command": "x", "envFile": "@ROOT/home/a.env"}}}`,
		"home/a.env":            "A=1 # one\nB=\"b # c\" # \"two\"\nC=c#d\nexport D='d'\n",
	}))
	if got := fmt.Sprint(inv.Target(inv.Servers[0]).Env); got != "map[A:1 B:b # c C:c#d D:d]" {
		t.Errorf("got %s", got)
	}
}
