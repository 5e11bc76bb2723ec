package agents

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"
)

// asAShellSplits returns the words of a line in which each variable is "filled".
func asAShellSplits(line string) ([]string, error) {
	return shell.Fields(line, func(name string) string { return map[string]string{"NAME": "filled"}[name] })
}

func TestAShellLineChangesNothingButBracedVariables(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{
			"a", " ", `"`, "'", `\`, "`", "$(x)", "$NAME", "${NAME}", "*", "~", ";", "\n", "#",
		})
		var argv, want []string
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 5), 1, 3).Draw(t, "words") {
			word := strings.Join(parts, "")
			argv, want = append(argv, word), append(want, strings.ReplaceAll(word, "${NAME}", "filled"))
		}
		if got, err := asAShellSplits(shellLine(argv)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is split into %q, want %q: %v", shellLine(argv), got, want, err)
		}
	})
}

func FuzzShellLine(f *testing.F) {
	f.Add("a \"$b\" `c` \\")
	f.Fuzz(func(t *testing.T, word string) {
		if strings.Contains(word, "${") || strings.ContainsAny(word, "\x00\r") || !utf8.ValidString(word) {
			return // a variable is meant to change, and the shell's parser takes only text
		}
		if got, err := asAShellSplits(shellLine([]string{"x", word})); err != nil || !slices.Equal(got, []string{"x", word}) {
			t.Errorf("%q is split into %q: %v", word, got, err)
		}
	})
}
