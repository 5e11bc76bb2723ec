package agenthome

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/run/homestate"
)

// user has one agent, and one project.
type user struct {
	*testing.T
	id, home, state string
}

func newUser(t *testing.T, id string) user { return user{t, id, t.TempDir(), t.TempDir()} }

func (u user) inside() string { return homestate.Home(u.state) }

func (u user) put(dir, file, text string) {
	if err := fileio.Write(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
		u.Fatal(err)
	}
}

func (u user) holds(dir, file, want string) {
	u.Helper()
	text, _ := os.ReadFile(filepath.Join(dir, file))
	if got := strings.Join(strings.Fields(string(text)), ""); got != want {
		u.Errorf("%s holds %s, want %s", file, got, want)
	}
}

// run calls during while the agent runs.
func (u user) run(during func(*Home)) (lost []string) {
	u.Helper()
	client, _ := agents.ConfinedClient(u.id)
	h := &Home{Dir: u.state, Client: client, Machine: &agents.Machine{Home: u.home}, Clean: func(string, Settings) {}}
	if err := h.Open(); err != nil {
		u.Fatal(err)
	}
	during(h)
	lost, err := h.Close()
	if err != nil {
		u.Fatal(err)
	}
	return lost
}

func TestTheUsersChangesFlowInAndNothingFlowsOut(t *testing.T) {
	u := newUser(t, "claude-code")
	u.put(u.home, ".claude.json", `{"theme": "dark", "tips": 1, "projects": {"/a/b": {"trusted": false}}} // mine`)
	lost := u.run(func(*Home) {
		u.put(u.inside(), ".claude.json",
			`{"theme": "dark", "tips": 2, "projects": {"/a/b": {"trusted": true, "mcpServers": {"x": {"command": "x"}}}}}`)
	})
	if len(lost) != 1 || !strings.Contains(lost[0], "mcpServers") {
		t.Errorf("it reports %q", lost)
	}
	u.holds(u.home, ".claude.json", `{"theme":"dark","tips":1,"projects":{"/a/b":{"trusted":false}}}//mine`)
	u.put(u.home, ".claude.json", `{"theme": "light", "tips": 1, "projects": {"/a/b": {"trusted": false}}}`)
	u.run(func(*Home) {
		u.holds(u.inside(), ".claude.json", `{"projects":{"/a/b":{"trusted":true}},"theme":"light","tips":2}`)
	})
}

func TestCodexKeepsAStricterSandboxOfItsOwn(t *testing.T) {
	for config, want := range map[string]string{
		"":                                 "sandbox_mode='danger-full-access'",
		`sandbox_mode = "workspace-write"`: "sandbox_mode='danger-full-access'",
		`sandbox_mode = "read-only"`:       "sandbox_mode='read-only'",
		`default_permissions = "mine"`:     "default_permissions='mine'",
	} {
		u := newUser(t, "codex")
		u.put(u.home, ".codex/config.toml", config)
		u.run(func(*Home) { u.holds(u.inside(), ".codex/config.toml", "check_for_update_on_startup=false"+want) })
	}
}

func TestASignInFollowsBothWaysAndIsNotLeftBehind(t *testing.T) {
	const file = ".codex/auth.json"
	u := newUser(t, "codex")
	u.run(func(h *Home) {
		u.put(u.inside(), file, "first")
		_ = h.ExchangeSignIn()
		u.holds(u.home, file, "first")
		u.put(u.home, file, "second")
		_ = h.ExchangeSignIn()
		u.holds(u.inside(), file, "second")
	})
	u.holds(u.inside(), file, "")
	lost := u.run(func(*Home) { _ = os.Remove(filepath.Join(u.inside(), file)) })
	if u.holds(u.home, file, "second"); len(lost) != 1 {
		t.Errorf("signing out gave %q", lost)
	}
}

func TestLinksInTheHomeLeadNowhere(t *testing.T) {
	u := newUser(t, "codex")
	u.put(u.home, "private", "a key")
	u.put(u.home, ".codex/auth.json", "token")
	u.run(func(*Home) {
		for _, file := range []string{".codex/auth.json", ".codex/config.toml"} {
			_ = os.Remove(filepath.Join(u.inside(), file))
			if err := os.Symlink(filepath.Join(u.home, "private"), filepath.Join(u.inside(), file)); err != nil {
				t.Fatal(err)
			}
		}
	})
	u.run(func(*Home) { u.holds(u.inside(), ".codex/auth.json", "token") })
	u.holds(u.home, ".codex/auth.json", "token")
	u.holds(u.home, "private", "akey")
}

func settings(depth int) *rapid.Generator[Settings] {
	value := rapid.IntRange(0, 2).AsAny()
	if depth > 0 {
		value = rapid.OneOf(value, settings(depth-1).AsAny())
	}
	return rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), value)
}

func TestMergeKeepsTheOnlySideThatChanged(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		base, changed := settings(2).Draw(t, "base"), settings(2).Draw(t, "changed")
		if !reflect.DeepEqual(merge(base, base, changed), changed) || !reflect.DeepEqual(merge(base, changed, base), changed) {
			t.Fatal("a change was lost")
		}
	})
}
