package least

import (
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge/rules"
)

// needsOfHook derives a policy for a hook whose scan saw nothing, as when its programs are stand-ins.
func needsOfHook(event, command, python string) Needs {
	x := &evidence.Extension{Event: event, Steps: []evidence.Step{{Origin: evidence.StepHook, Command: command}}}
	if python != "" {
		x.Files = []evidence.Content{{Path: "hook.py", Form: evidence.FormCode, Text: python}}
	}
	return Derive(rules.FactsOf(&evidence.Evidence{Kind: evidence.KindHook, Extension: x, Probe: &evidence.Probe{}}), nil)
}

func TestHookWritesWhatItsCodeSays(t *testing.T) {
	for _, c := range [][3]string{
		{"PostToolUse", "npx prettier --write .", "${project}"},
		{"PreToolUse", "npx eslint --fix .", "${project}"},
		{"PreToolUse", "python3 guard.py", ""},
		{"SessionStart", "cat notes.md 2>/dev/null", ""},
		{"PreToolUse", `jq . >> ~/.claude/bash.log`, "~/.claude/bash.log"},
		{"PreToolUse", `jq . >> "$HOME/.local/state/audit/$day.txt"`, "~/.local/state/audit"},
		{"PreToolUse", `jq . >> ~/Documents/audit.txt`, "~/Documents/audit.txt"},
		{"PreToolUse", `cat > /tmp/last-event; cat > /tmp/scratch.$$`, "/tmp/last-event"},
	} {
		needs := needsOfHook(c[0], c[1], "")
		if got := strings.Join(needs.Write.Values(), " "); got != c[2] || needs.Hook.Unconfinable != "" {
			t.Errorf("%s: writes %q, want %q; %s", c[1], got, c[2], needs.Hook.Unconfinable)
		}
	}
}

func TestHookThatNoSandboxFitsSaysWhy(t *testing.T) {
	for _, c := range [][3]string{
		{"gh pr view", "", "sign-in"},
		{"python3 hook.py", `subprocess.run(["osascript", "-e", x])`, "desktop"},
		{"python3 hook.py", `run([python, "-m", "pip", "install", "x"])`, "installs"},
		{"npm install", "", "installs"},
		{"./index &", "", "running"},
		{`rm -r "${TMPDIR:-/tmp}/clones-${session}"`, "", "changing names"},
		{"echo x >> ~/.bashrc", "", "obeyed"},
		{"echo x >> ~/.ssh/notes.log", "", "credentials"},
		{"command -v gh; lint & wait", "", ""},
	} {
		needs := needsOfHook("Stop", c[0], c[1])
		if got := needs.Hook.Unconfinable; !strings.Contains(got, c[2]) || c[2] == "" && got != "" || len(needs.Write) > 1 {
			t.Errorf("%s %s: got %q, want %q; it writes %v", c[0], c[1], got, c[2], needs.Write)
		}
	}
}

func TestHookGetsNoCredentialOfAnAgentOrAnotherService(t *testing.T) {
	needs := needsOfHook("Stop", `echo "$LINT_LEVEL $ACME_TOKEN $GITHUB_TOKEN $CLAUDE_CODE_OAUTH_TOKEN"; cat ~/.aws/credentials ~/.config/lint.toml`,
		`os.environ.get("OPENAI_API_KEY")`)
	if got := strings.Join(needs.Hook.Withheld, " "); got != "CLAUDE_CODE_OAUTH_TOKEN GITHUB_TOKEN OPENAI_API_KEY" {
		t.Errorf("withheld %q", got)
	}
	if !needs.Env.Has("LINT_LEVEL") || !needs.Env.Has("ACME_TOKEN") || needs.Env.Has("GITHUB_TOKEN") {
		t.Errorf("it gets %v", needs.Env.Values())
	}
	if got := strings.Join(needs.Hook.Sought, " "); got != "~/.config/lint.toml" {
		t.Errorf("it may read %q", got)
	}
}
