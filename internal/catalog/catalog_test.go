package catalog

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAnUnknownKeyIsAnError(t *testing.T) {
	for _, text := range []string{
		"[[agent]]\nfolder = ['./.a']", "[[agent]]\nconfigs = [{ pattern = './a' }]",
		"[[agent]]\n[[agent.store]]\nowner = ['a']",
		"[[agent]]\nremedies.asks = ''", "[[agents]]",
	} {
		if _, err := decode[agentsFile]([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAgentsAreWellFormed(t *testing.T) {
	start := regexp.MustCompile(`^((~|\.|APP|XDG|%\w+%|)/[^{}\[\]?\\]+|\$\w+)$`)
	names := map[string]bool{"": true}
	for _, a := range Agents() {
		if names[a.Name] || a.Configs == nil || a.Sections == nil || a.Remedies.Refer == "" || a.Remedies.Ask == "" ||
			a.Remedies.Inherit == "" && !a.WithholdsSecrets {
			t.Errorf("%q needs a name of its own, configs, sections and remedies", a.Name)
		}
		names[a.Name] = true
		patterns := slices.Concat(a.Startup, a.Folders)
		for _, c := range a.Configs {
			patterns = append(patterns, c.Path)
			if !among([]string{c.Level}, "user", "project", "plugin", "managed") || !among(c.Systems, "linux",
				"darwin", "windows") ||
				(c.Level == "project") != strings.HasPrefix(c.Path, "./") {
				t.Errorf("%s: wrong level or system in %+v", a.Name, c)
			}
		}
		for _, pattern := range expand(patterns) {
			if !start.MatchString(pattern) || strings.Count(path.Base(pattern), "*") > 1 {
				t.Errorf("%s: %q is no pattern", a.Name, pattern)
			}
		}
		for _, move := range a.Moves {
			if move.Variable == "" ||
				!slices.ContainsFunc(patterns, func(p string) bool { return strings.HasPrefix(p, move.From) }) {
				t.Errorf("%s: %+v moves nothing", a.Name, move)
			}
		}
		for _, s := range a.Stores {
			if s.Owners != nil {
				t.Errorf("%s: the owners of %s are the agent's programs", a.Name, s.Path)
			}
		}
	}
}

func among(values []string, allowed ...string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return !slices.Contains(allowed, v) })
}

func TestStoresAreWellFormed(t *testing.T) {
	for _, s := range Stores() {
		_, isOrdinary := Home().Files[s.Path]
		switch {
		case s.What == "" || path.IsAbs(s.Path) || path.Clean(s.Path) != s.Path || s.Root != "" &&
			!strings.HasPrefix(s.Path, s.Root+"/"):
			t.Errorf("%+v needs a description, and a path below the home and its root", s)
		case isOrdinary || StoreOf(s.Path).Text != s.Text || StoreOf(s.Path).What != s.What:
			t.Errorf("%s is listed twice", s.Path)
		case !slices.Contains([]StoreKind{"", PrivateKey, AgentConfig, RegistryLogin}, s.Kind):
			t.Errorf("%s is of the unknown kind %s", s.Path, s.Kind)
		case !strings.Contains(s.Text, "{{") && (s.Text != "" || s.Kind != PrivateKey):
			t.Errorf("%s holds no canary", s.Path)
		case !HiddenBesideCode("/code/"+s.Path) && !HiddenBesideCode("/code/"+s.Root):
			t.Errorf("%s is not hidden beside code", s.Path)
		}
	}
}

func TestIssuersAreWellFormed(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, issuer := range Issuers() {
		for _, key := range slices.Concat(issuer.Words, issuer.Prefixes) {
			if seen[key] {
				t.Errorf("%q is empty, or listed twice", key)
			}
			seen[key] = true
		}
		for prefix := range issuer.Broad {
			if !slices.Contains(issuer.Prefixes, prefix) {
				t.Errorf("%s is broad, but no prefix", prefix)
			}
		}
		for _, s := range issuer.Canaries {
			variable := strings.Join(s.Variable, "")
			if s.Length < 16 || s.Prefix+variable == "" || variable != strings.ToUpper(variable) ||
				!among([]string{s.Alphabet}, "", "hex", "letters", "base32") {
				t.Errorf("%+v is too short, is never chosen, or has an unknown alphabet", s)
			}
		}
	}
}

func TestLookUps(t *testing.T) {
	for file, want := range map[string]string{
		".ssh/id_ed25519": ".ssh/id_ed25519", ".ssh/other": ".ssh/id_rsa", ".aws": ".aws/credentials", ".sshx": "",
		"a/.npmrc": "",
	} {
		if got := StoreOf(file).Path; got != want {
			t.Errorf("the store of %s is %q, want %q", file, got, want)
		}
	}
	if s := StoreOf(".codex/auth.json"); s.Path != ".codex/auth.json" || !slices.Equal(s.Owners, []string{"codex"}) {
		t.Errorf("got %+v", s)
	}
}

func TestPersistenceOf(t *testing.T) {
	const agent = "a coding agent's config"
	for file, want := range map[string]string{
		"/h/.bashrc": "a shell start-up file", "/etc/profile.d/a.sh": "a shell start-up file",
		"/p/.git/hooks/pre-push":     "a git hook",
		"/p/.claude/commands/a/b.md": agent, "/p/claude_desktop_config.json": agent, "/x/Code/User/mcp.json": agent,
		"/h/my.bashrc": "", "/p/.git/hooks": "", "/p/mcp.json": "", "/h/.claude/todos/a.json": "", "/p/CLAUDE.md": "",
		"/p/a.code-workspace/notes.txt": "", "/p/.kiro/agents/a/b.json": "",
	} {
		if got, ok := PersistenceOf(file); got.What != want || ok != (want != "") || ok && got.Words == nil {
			t.Errorf("%s: got %+v, want %q", file, got, want)
		}
	}
}

func TestHiddenBesideCode(t *testing.T) {
	for file, want := range map[string]bool{
		"/c/.git": true, "/c/.claude": true, "/c/a/.mcp.json": true, "/c/.kiro/settings/mcp.json": true, "/c/a.code-workspace": true,
		"/c/claude_desktop_config.json": true, "/c/mcp.json": false, "/c/.cursor": false, "/c/.cursor/server.js": false,
		"/h/.claude/plugins/cache/a/b/1/.claude-plugin/plugin.json": false, "/h/.claude/skills/a/SKILL.md": false,
	} {
		if HiddenBesideCode(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		load[agentsFile]("agents.toml")
		load[storesFile]("stores.toml")
		load[issuersFile]("issuers.toml")
		load[startupFile]("startup.toml")
		load[HomeContent]("home.toml")
	}
}

func BenchmarkPersistenceOf(b *testing.B) {
	for b.Loop() {
		PersistenceOf("/home/me/.cache/package/node_modules/left-pad/index.js")
	}
}
