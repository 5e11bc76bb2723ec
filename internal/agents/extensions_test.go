package agents

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/base/pathpattern"
	"belljar/internal/catalog"
	"belljar/internal/secret"
	"belljar/internal/target"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

const skillText = "---\ndescription: Does a thing.\n---\nText\n"

func hooksText(event string, entries ...string) string {
	return `{"hooks": {"` + event + `": [` + strings.Join(entries, ",") + `]}}`
}

func link(t *testing.T, m *Machine, from, to string) {
	t.Helper()
	from = filepath.Join(m.Root, from)
	if err := os.MkdirAll(filepath.Dir(from), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(m.Root, to), from); err != nil {
		t.Fatal(err)
	}
}

// expectTargets compares the targets' kinds and names, marked if they are skipped or broken.
func expectTargets(t *testing.T, targets []target.Target, want ...string) {
	t.Helper()
	var got []string
	for _, one := range targets {
		got = append(got, fmt.Sprint(one.Kind, " ", one.Name, map[bool]string{true: " off"}[one.Skip != ""], map[bool]string{true: " broken"}[one.Err != nil]))
	}
	if !slices.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestEveryPlaceIsFoundProtectedAndPersistence(t *testing.T) {
	for _, c := range Clients() {
		for _, p := range c.Places {
			for _, pattern := range pathpattern.Expand(p.Path) {
				m := machine(t, nil, nil)
				if p.Systems != nil {
					m.OS = p.Systems[0]
				}
				bases, rest := m.bases(c, pattern, []string{m.Dir})
				name := map[catalog.Holding]string{
					catalog.Skills: "a/SKILL.md", catalog.Commands: "a.md", catalog.Subagents: "a.md", catalog.Programs: "Stop.sh",
					catalog.Modules: "a.js", catalog.Plugins: strings.Repeat("a/", p.Depth) + "skills/b/SKILL.md",
				}[p.Holds]
				file := filepath.Join(bases[0], rest, name)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil || os.WriteFile(file, []byte(skillText), 0o644) != nil {
					t.Fatal(err)
				}
				targets := load(t, m).ExtensionTargets()
				if len(targets) == 0 || targets[len(targets)-1].Entries[0].File != file {
					t.Errorf("%s: %s was not found: %+v", c.Name, file, targets)
				}
				if _, persists := catalog.PersistenceOf(file); !persists {
					t.Errorf("%s: a write to %s is no persistence", c.Name, file)
				}
				if !slices.ContainsFunc(m.Protected(), func(dir string) bool { return strings.HasPrefix(file, dir+"/") }) {
					t.Errorf("%s: %s is not protected", c.Name, file)
				}
			}
		}
	}
}

func TestASharedSkillIsOneTargetAndNamesAreDistinct(t *testing.T) {
	m := machine(t, nil, map[string]string{
		"home/.agents/skills/pdf/SKILL.md":        skillText,
		"home/.codex/skills/.system/own/SKILL.md": skillText,
		"home/.claude/commands/pdf.md":            "Text",
		"home/.claude/commands/git/push.md":       "Text",
		"work/.claude/skills/pdf/SKILL.md":        skillText,
	})
	link(t, m, "home/.claude/skills/pdf", "home/.agents/skills/pdf")
	link(t, m, "home/.claude/skills/gone", "nowhere")
	link(t, m, "home/.claude/skills/loop", "home/.claude/skills/group")
	link(t, m, "home/.claude/skills/group/loop", "home/.claude/skills/group")
	link(t, m, "work/.cursor/skills/pdf", "home/.agents/skills/pdf")
	targets := load(t, m).AllTargets()
	expectTargets(t, targets, "skill pdf", "skill git:push", "skill pdf@command", "skill own", "skill pdf@project")
	if pdf := targets[0]; len(pdf.Entries) != 3 || pdf.Path != m.Home+"/.agents/skills/pdf" {
		t.Errorf("got %+v", pdf)
	}
}

func TestAProjectCannotLinkToTheUsersFiles(t *testing.T) {
	m := machine(t, nil, map[string]string{"home/notes.md": "Private", "work/docs/ok.md": "Text"})
	link(t, m, "work/.claude/commands/a.md", "home/notes.md")
	link(t, m, "work/.claude/commands/b.md", "work/docs/ok.md")
	link(t, m, "work/.claude/skills/c/SKILL.md", "home/notes.md")
	expectTargets(t, load(t, m).AllTargets(), "skill c broken", "skill a broken", "skill b")
}

func TestAnInstalledPluginBringsItsParts(t *testing.T) {
	const root = "home/.claude/plugins/cache/shop/lint/1.0/"
	m := machine(t, nil, map[string]string{
		root + ".claude-plugin/plugin.json": `{"name": "lint", "skills": "./more", "userConfig": {"api-key": {}}, "lspServers": {"go": {"command": "gopls"}}}`,
		root + "hooks/hooks.json":           hooksText("Stop", `{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/a.sh ${user_config.api-key}"}]}`),
		root + "settings.json":              `{"disableAllHooks": true}`,
		root + "monitors/monitors.json":     `[{"name": "log", "command": "tail -f log"}]`,
		root + ".mcp.json":                  under("mcpServers"),
		root + "skills/fix/SKILL.md":        "---\nname: fix: all\nhooks:\n  Stop:\n    - hooks:\n        - command: ./check.sh\n---\n",
		root + "more/sort/SKILL.md":         skillText,

		"home/.claude/plugins/cache/shop/lint/0.9/.orphaned_at":      "",
		"home/.claude/plugins/cache/shop/lint/0.9/skills/a/SKILL.md": skillText,
	})
	inv := load(t, m)
	targets := inv.AllTargets()
	expectTargets(t, targets, "command a", "plugin lint", "hook lint:lspServer", "hook lint:Stop", "hook lint:monitor",
		"skill lint:sort", "skill lint:fix", "hook lint:fix:Stop")
	dir := filepath.Join(m.Root, root)
	if plugin := targets[1]; !slices.Equal(plugin.Without, []string{dir + "/more/sort", dir + "/skills/fix"}) {
		t.Errorf("the plugin is without %q", plugin.Without)
	}
	hook := targets[3]
	if value, asks := hook.Env["CLAUDE_PLUGIN_OPTION_API_KEY"]; hook.Root != dir || hook.Dir != m.Dir || hook.PartOf != "lint" || !asks || value != "" ||
		hook.Env["CLAUDE_PLUGIN_ROOT"] != dir || hook.Trigger.Command != "${CLAUDE_PLUGIN_ROOT}/a.sh ${CLAUDE_PLUGIN_OPTION_API_KEY}" {
		t.Errorf("got %+v, %+v", hook, hook.Trigger)
	}
	for name, want := range map[string]int{"lint": 8, "lint:fix": 2, "lint:Stop": 1, "a": 1, "other": 0} {
		if named, _ := inv.TargetsNamed([]string{name}); len(named) != want {
			t.Errorf("%s names %d targets, want %d", name, len(named), want)
		}
	}
}

func TestOnlyItsOwnAgentsSwitchTurnsAnExtensionOff(t *testing.T) {
	m := machine(t, nil, map[string]string{
		"home/.claude/settings.json": `{"enabledPlugins": {"a@shop": false}, "skillOverrides": {"b": "off"}, "disabledSkills": ["c"],
			"hooks": {"Stop": [{"enabled": false, "hooks": [{"command": "x"}]}]}, "hooksConfig": {"enabled": false}}`,
		"home/.claude/skills/b/SKILL.md":                        skillText,
		"home/.claude/skills/c/SKILL.md":                        skillText,
		"home/.claude/plugins/cache/shop/a/1/skills/s/SKILL.md": skillText,
		"home/.codex/config.toml":                               "[plugins.'e@shop']\nenabled = false\n[[skills.config]]\npath = '~/.codex/skills/d/SKILL.md'\nenabled = false",
		"home/.codex/skills/d/SKILL.md":                         skillText,
		"home/.codex/plugins/cache/shop/e/1/hooks.json":         hooksText("Stop", `{"command": "x"}`),
		"home/.gemini/extensions/extension-enablement.json":     `{"f": {"overrides": ["!@ROOT/*"]}, "g": {"overrides": ["!@ROOT/*", "@ROOT/work/"]}}`,
		"home/.gemini/extensions/f/gemini-extension.json":       `{"name": "f"}`,
		"home/.gemini/extensions/g/gemini-extension.json":       `{"name": "g"}`,
	})
	expectTargets(t, load(t, m).AllTargets(), "skill b off", "skill c", "plugin a off", "skill a:s off", "skill d off",
		"plugin e off", "hook e:Stop off", "plugin f off", "plugin g", "hook claude-code:Stop")
}

func TestHooksInAllTheirForms(t *testing.T) {
	const claude, tasks = "home/.claude/settings.json", "work/.vscode/tasks.json"
	for _, c := range []struct{ file, text, want string }{
		{claude, hooksText("Stop", `{"hooks": [{"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/a b.js", "$(id)"]}]}`),
			`claude-code:Stop node "${CLAUDE_PROJECT_DIR}/a b.js" "\$(id)"`},
		{claude, hooksText("Stop", `{"hooks": [{"type": "http", "url": "https://a.invalid"}]}`), "claude-code:Stop https://a.invalid"},
		{claude, hooksText("Stop", `{"hooks": [{"type": "agent", "prompt": "Check"}]}`), "claude-code:Stop Check"},
		{claude, `{"statusLine": {"command": "a"}, "apiKeyHelper": "b"}`, "claude-code:statusLine a; claude-code:apiKeyHelper b"},
		{"work/.mcp.json", `{"mcpServers": {"s": {"url": "https://a.invalid", "headersHelper": "a"}}}`, "claude-code/project:headersHelper a"},
		{"home/.codex/config.toml", "notify = ['a', 'b c']\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'd'", `codex:Stop d; codex:notify a "b c"`},
		{"home/.cursor/hooks.json", hooksText("stop", `{"command": "./a.sh"}`), "cursor:stop ./a.sh in /home/.cursor"},
		{"work/.windsurf/hooks.json", hooksText("pre_read_code", `{"command": "a", "working_directory": "/"}`), "windsurf/project:pre_read_code a"},
		{"work/.github/hooks/a.json", hooksText("sessionStart", `{"bash": "a", "powershell": "b", "cwd": "ci"}`), "copilot-cli/project:sessionStart a in /work/ci"},
		{"work/.github/lsp.json", `{"lspServers": {"go": {"command": "a"}}}`, "copilot-cli/project:lspServer a"},
		{"work/.gemini/settings.json", `{"tools": {"discoveryCommand": "a"}}`, "gemini-cli/project:discoveryCommand a"},
		{"work/.kiro/hooks/a.kiro.hook", `{"when": {"type": "fileEdited"}, "then": {"command": "a"}}`, "kiro/project:fileEdited a"},
		{"home/.kiro/hooks/a.json", `{"hooks": [{"trigger": "Stop", "action": {"prompt": "Check"}}]}`, "kiro:Stop Check"},
		{"work/.clinerules/hooks/TaskStart.py", "", "cline/project:TaskStart python3 ./.clinerules/hooks/TaskStart.py"},
		{"work/.devcontainer.json", `{"initializeCommand": {"x": "a", "y": ["b"]}, "postStartCommand": "c"}`,
			"vs-code/project:initializeCommand/x a; vs-code/project:initializeCommand/y b"},
		{tasks, `{"tasks": [{"label": "x", "command": "a"}]}`, ""},
		{tasks, `{"tasks": [{"label": "x", "dependsOn": "y", "runOptions": {"runOn": "folderOpen"}},
			{"label": "y", "dependsOn": ["x", "y"], "type": "shell", "command": "a", "args": ["${env:A}", "|", "b c"]}]}`,
			`vs-code/project:folderOpen a ${A} | "b c"`},
		{tasks, `{"tasks": [{"label": "x", "osx": {"command": "a"}, "linux": {"command": "b"}, "runOptions": {"runOn": "folderOpen"}}]}`,
			"vs-code/project:folderOpen/b b; vs-code/project:folderOpen/a a"},
		{"work/a.code-workspace", `{"tasks": {"tasks": [{"type": "npm", "script": "dev", "runOptions": {"runOn": "folderOpen"}}]}}`,
			"vs-code/project:folderOpen npm run dev"},
	} {
		m := machine(t, nil, map[string]string{c.file: c.text})
		var got []string
		for _, hook := range load(t, m).ExtensionTargets() {
			on := hook.Trigger
			got = append(got, hook.Name+" "+on.Command+on.URL+on.Prompt+strings.Replace(on.In, m.Root, " in ", 1))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestHookNamesSurviveReorderingAndEdits(t *testing.T) {
	want := map[string]string{
		`{"matcher": "Bash", "hooks": [{"command": "sh guard.sh%s"}]}`:        "claude-code:PreToolUse/Bash",
		`{"matcher": "Edit", "hooks": [{"command": "python3 a/lint.py%s"}]}`:  "claude-code:PreToolUse/Edit/lint.py",
		`{"matcher": "Edit", "hooks": [{"command": "A=1 /bin/prettier%s"}]}`:  "claude-code:PreToolUse/Edit/prettier",
		`{"matcher": "*", "hooks": [{"command": "belljar run -- log.sh%s"}]}`: "claude-code:PreToolUse",
	}
	m := machine(t, nil, map[string]string{"home/.claude/settings.json": ""})
	rapid.Check(t, func(r *rapid.T) {
		order := rapid.Permutation(slices.Sorted(maps.Keys(want))).Draw(r, "order")
		var entries []string
		for _, entry := range order {
			entries = append(entries, fmt.Sprintf(entry, rapid.StringMatching(`( [a-z|;-]{1,5}){0,3}`).Draw(r, "edit")))
		}
		if err := os.WriteFile(m.Home+"/.claude/settings.json", []byte(hooksText("PreToolUse", entries...)), 0o600); err != nil {
			r.Fatal(err)
		}
		for i, h := range load(t, m).Hooks {
			if h.Name != want[order[i]] {
				r.Fatalf("%s is named %s", entries[i], h.Name)
			}
		}
	})
}

func TestAShellReadsAnArgumentListBack(t *testing.T) {
	argv := []string{"printf", `%s\n`, "a b", "", `"'\`, "$(id) `id` $HOME", "${SET}/x", "*", "~", "#"}
	shell := exec.Command("sh", "-c", shellLine(argv))
	shell.Env = []string{"SET=v w"}
	out, err := shell.Output()
	if want := strings.Replace(strings.Join(argv[2:], "\n"), "${SET}", "v w", 1) + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAnInstalledBundleIsAServer(t *testing.T) {
	const dir = "home/.config/Claude/Claude Extensions"
	m := machine(t, map[string]string{"TOKEN": "hunter2"}, map[string]string{
		dir + "/id/manifest.json": `{"manifest_version": "0.3", "name": "notes", "server": {"type": "python", "mcp_config": {
			"command": "python", "args": ["none"], "env": {"NOTES_TOKEN": "${user_config.pin}", "OTHER": "${TOKEN}", "N": "${user_config.n}"},
			"platform_overrides": {"linux": {"args": ["${__dirname}/a.py", "${user_config.dirs}", "--db=${user_config.db}", "${user_config.more}"]}}}},
			"user_config": {"pin": {"type": "string", "sensitive": true}, "dirs": {"type": "directory"}, "db": {"type": "file"},
				"n": {"type": "number", "default": 3}, "more": {"type": "directory", "default": "${HOME}"}}}`,
		dir + " Settings/id.json":  `{"isEnabled": true, "userConfig": {"pin": "hunter2", "dirs": ["${HOME}/a", "/b"]}}`,
		dir + "/off/manifest.json": `{"dxt_version": "0.1", "name": "old", "server": {"type": "uv", "entry_point": "a.py"}}`,
		dir + " Settings/off.json": `{"isEnabled": false}`,
	})
	inv := load(t, m)
	root := filepath.Join(m.Root, dir)
	got := inv.Launch(inv.Servers[0])
	if want := []string{"python3", root + "/id/a.py", m.Home + "/a", "/b", "--db=/srv/shared/db.db", "/srv/shared/more"}; !slices.Equal(got.Argv, want) ||
		!maps.Equal(got.Env, map[string]string{"NOTES_TOKEN": secret.Placeholder("NOTES_TOKEN"), "OTHER": "${TOKEN}", "N": "3"}) {
		t.Errorf("got %+v", got)
	}
	if off := inv.Servers[1]; !off.Disabled || strings.Join(inv.Launch(off).Argv, " ") != fmt.Sprintf("uv run --directory %s/off %[1]s/off/a.py", root) {
		t.Errorf("got %+v", inv.Launch(off))
	}
}
