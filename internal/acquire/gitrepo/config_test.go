package gitrepo

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"belljar/internal/testkit"
)

func listed(c Config) (text string) {
	for _, s := range c {
		text += strings.Join(slices.DeleteFunc([]string{s.Section, s.Subsection, s.Key},
			func(p string) bool { return p == "" }), ".")
		text += "\n" + s.Value + "\x00"
	}
	return text
}

func TestItReadsAConfigAsGitDoes(t *testing.T) {
	git, random := testkit.Need(t, "git"), rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 150 {
		text := pick("", "\ufeff")
		for range 1 + random.IntN(3) {
			text += pick("[core]", "[Core.Sub]", `[includeIf "gitdir:~/a \"b\"/"]`, "; note\n[a]") + pick("\n", " ",
				"\r\n")
			text += pick("path=", "\tKey-1 = ")
			for range random.IntN(5) {
				text += pick("a", "b c", " ", `" #; "`, `\n`, `\\`, "\\\n", `""`, "é", " # note", "[x]",
					pick(`"`, `\q`, "d", "e", "f"))
			}
			text += pick("\n", "\r\n")
		}
		cmd := exec.Command(git, "config", "--file", "-", "--list", "-z")
		cmd.Stdin = strings.NewReader(text)
		want, refused := cmd.Output()
		got, err := ParseConfig(text)
		if (err != nil) != (refused != nil) || err == nil && listed(got) != string(want) {
			t.Fatalf("%q: got %q, %v; git gives %q, %v", text, listed(got), err, want, refused)
		}
	}
}

func TestWithoutCredentials(t *testing.T) {
	const kept = "[user]\n\tname = Token Smith\n\tsigningkey = 0123456789ABCDEF0123456789ABCDEF01234567\n" +
		"[commit]\n\tgpgsign = true\n[url \"ssh://git@git.invalid/\"]\n\tinsteadOf = gh:\n[filter " +
		"\"lfs\"]\n\trequired = true\n"
	config, err := ParseConfig(kept + `[credential "https://git.invalid"]
		helper = !echo password=loot
		[http "https://git.invalid"] extraHeader = X: loot
		proxy = me:loot@proxy.invalid
		[url "https://loot@git.invalid/"] insteadOf = x
		[remote "origin"] url = https://me:loot@git.invalid/a
		[github] oauth-token = loot # loot
		[sendemail] smtpPass = loot
		[alias] up = !curl https://me:loot@git.invalid`)
	if got := string(config.WithoutCredentials().Text()); err != nil || got != kept {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzText(f *testing.F) {
	f.Add("[a \"b\"]\nc = \"d # e\" \\\n f ; g\nh\n")
	f.Add("[a]b=c\\")
	f.Fuzz(func(t *testing.T, text string) {
		config, _ := ParseConfig(text)
		again, err := ParseConfig(string(config.Text()))
		if err != nil || listed(again) != listed(config) && !strings.Contains(text, "\r") {
			t.Errorf("%q was written as %q", text, config.Text())
		}
	})
}
