package least

import (
	"fmt"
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
		{"PreToolUse", `jq . >> "$HOME/.local/state/audit/$day.txt"`, "~/.local/state/audit/"},
		{"PreToolUse", `jq . >> ~/Documents/audit.txt`, "~/Documents/audit.txt"},
		{"PreToolUse", `cat > /tmp/last-event; cat > /tmp/scratch.$$`, "/tmp/last-event"},
		{"PreToolUse", `[ -e /tmp/pause ] && exit 0; cat >> ~/.claude/cmdlog`, "/tmp/pause ~/.claude/cmdlog"},
		{"PreToolUse", `ls /tmp/seen; mkdir -p /tmp/seen; ls /tmp/seen`, "/tmp/seen/"},
		{"PreToolUse", `D=/tmp/seen; F=/tmp/flag; cat "$F" > "$D/last"`, "/tmp/seen/ /tmp/flag"},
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

func TestHookLosesNoFileThatItReads(t *testing.T) {
	var many string
	for i := range maxHookPaths + 1 {
		many += fmt.Sprintf(" ~/.lists/%d", i)
	}
	for _, c := range [][3]string{ // the command, what is sought, and what is suggested
		{"grep -qf ~/.claude/git-blocklist.txt", "~/.claude/git-blocklist.txt", ""},
		{"cat ~/.gitconfig ~/.config/git/ignore /usr/share/dict/words", "", ""},
		{"grep -qf ~/.cache/guard/list", "", "~/.cache/guard/list"},
		{"date > ~/.cache/guard/last; cat ~/.cache/guard/last", "", ""},
		{"grep -q -e x /srv/deny.txt; grep -qf /srv/more; L=/etc/guard/list", "", "/srv/deny.txt /srv/more /etc/guard/list"},
		{"echo /var/lib https://example.invalid/a/b.txt $D/a/b.txt", "", ""},
		{"cat" + many, strings.TrimSuffix(many[1:], " ~/.lists/16"), "~/.lists/16"},
	} {
		needs := needsOfHook("PreToolUse", c[0], "")
		var suggested []string
		for _, g := range needs.Read {
			if g.Off {
				suggested = append(suggested, g.Value)
			}
		}
		if got := [3]string{c[0], strings.Join(needs.Hook.Sought, " "), strings.Join(suggested, " ")}; got != c {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}

func TestHookGetsAVariableThatItAlsoSets(t *testing.T) {
	needs := needsOfHook("PreToolUse", `[ -z "$PROTECTED" ] && PROTECTED=main; MODE=${MODE-strict}; MY_TOKEN=x; echo $MY_TOKEN`,
		`STRICT=os.environ.get("STRICT")`)
	for name, want := range map[string]bool{"PROTECTED": true, "MODE": true, "STRICT": true, "MY_TOKEN": false} {
		if needs.Env.Has(name) != want {
			t.Errorf("%s: want %v in %v", name, want, needs.Env.Values())
		}
	}
}

func TestAHooksScriptIsReadWhateverOptionsItsShellHas(t *testing.T) {
	x := &evidence.Extension{
		Event: "Stop", Steps: []evidence.Step{{Origin: evidence.StepHook, Command: "./check"}},
		Files: []evidence.Content{{Path: "check", Form: evidence.FormCode, Text: "#!/bin/bash -eu\ngh pr view\n"}},
	}
	ev := &evidence.Evidence{Kind: evidence.KindHook, Extension: x, Probe: &evidence.Probe{}}
	if got := Derive(rules.FactsOf(ev), nil).Hook.Unconfinable; !strings.Contains(got, "sign-in") {
		t.Errorf("that it runs gh was missed: %q", got)
	}
}
