package target

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func noVariables(string) string { return "" }

func TestEnvFilesAreReadAsUVReadsThem(t *testing.T) {
	for text, want := range map[string]string{
		"A=1\r\n\r\n# note\r\nexport B = 2 # why\r\nC=":      "map[A:1 B:2 C:] 0",
		"A='$x \\n'\nB=\"a\\n\\\"b\\\" \\$\"\nC=a#b\\ c":     "map[A:$x \\n B:a\n\"b\" $ C:a#b c] 0",
		"A=1\nB=${A}x$A/\"$A\"\nA=2\nK=\"two\nlines\"\nE= #": "map[A:1 B:1x1/1 E: K:two\nlines] 0",
		"A=1\nB=two words": "map[] 2", "A='open\n": "map[] 1", "\n\nwords": "map[] 3",
	} {
		if got := fmt.Sprintln(ParseEnvFile(text, noVariables)); got != want+"\n" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestAQuotedValueComesBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var value []byte
		for range random.IntN(12) {
			value = append(value, "an $#'\"\\{}=\n"[random.IntN(12)])
		}
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(string(value))
		if got, line := ParseEnvFile(`A="`+quoted+"\" # note\nB=1", noVariables); got["A"] != string(value) || got["B"] != "1" {
			t.Fatalf("%q: got %q, line %d", value, got, line)
		}
	}
}

func TestTheEntryWinsOverItsEnvFilesAndALaterFileOverAnEarlier(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a": "\ufeffA=a\nB=a\nC=a\nUV_INDEX=a", "b": "B=b\nC=b"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"uvx --env-file a --env-file=b notes":  "map[A:a B:b C:entry] <nil>",
		"uv run --env-file b python":           "map[B:b C:entry] <nil>",
		"uvx --env-file a --no-env-file notes": "map[C:entry] <nil>",
		"uvx --env-file gone notes":            "map[C:entry] cannot read the file of --env-file",
	} {
		got := FromCommand(strings.Fields(line), map[string]string{"C": "entry"}, dir)
		if text := fmt.Sprint(got.Env, got.Err); !strings.HasPrefix(text, want) {
			t.Errorf("%s: got %s", line, text)
		}
	}
}

func TestWhatNoVersionStandsForIsUnpinnable(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y https://me:hunter2@a.invalid/a.tgz":                   "https://me:****@a.invalid/a.tgz",
		"uvx --from https://a.invalid/a-1-py3-none-any.whl a":         "https://a.invalid/a-1-py3-none-any.whl",
		"uvx --with git+https://a.invalid/r@main notes==1":            "git+https://a.invalid/r@main",
		"uvx --with git+https://a.invalid/r@0123abcd --with b a==1.0": "",
	} {
		if got := FromCommand(strings.Fields(line), nil, "/"); got.Unpinnable() != want {
			t.Errorf("%s: got %q", line, got.Unpinnable())
		}
	}
}

func FuzzEnvFile(f *testing.F) {
	f.Add("A=\"$B\"'c'\nB=$A$A # d")
	f.Fuzz(func(t *testing.T, text string) {
		variables, _ := ParseEnvFile(text, noVariables)
		for name, value := range variables {
			if name == "" || strings.ContainsAny(name, "= \n") || len(value) > maxEnvValue {
				t.Errorf("%q gives %q", text, name)
			}
		}
	})
}
