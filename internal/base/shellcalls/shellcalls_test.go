package shellcalls

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCalls(t *testing.T) {
	for script, want := range map[string]string{
		`a 1 | sudo -E c""u\rl "$X y" > f`: "a 1; curl $X y<[a 1]>[f]",
		`a | sudo -u root env -u X b`:      "a; b<[a]",
		`timeout -s KILL 5 xargs -I % a %`: "a %",
		`bash a.sh -cache b`:               "bash a.sh -cache b",
		`bash --norc -lc 'a | b'`:          "bash --norc -lc a | b; a; b<[a]",
		`sh -c "$(a)"`:                     "a; sh -c $(a)$[a]",
		"if a; then (b | c); fi":           "a; b; c<[b]",
		"a (\nb 2":                         "b 2",
		strings.Repeat("$(", 100_000):      "",
	} {
		var got []string
		for _, c := range Of(script) {
			text := c.String()
			for mark, list := range map[string]any{"<": c.Fed, "$": c.Expands} {
				if list := fmt.Sprint(list); list != "[]" {
					text += mark + list
				}
			}
			if len(c.Redirects) > 0 {
				text += fmt.Sprint(">", c.Redirects)
			}
			got = append(got, text)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%.40s: got %q, want %q", script, got, want)
		}
	}
}

func TestAQuotedWordIsReadBack(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching("[a-z '\"$`\\\\;|*\n]{0,20}").Draw(t, "word")
		if calls := Of("say " + Quote(word)); len(calls) != 1 || calls[0].Argv[1] != word {
			t.Fatalf("got %q", calls)
		}
	})
}

func FuzzOf(f *testing.F) {
	f.Add("a <<E | sh -c 'b $(c)'\n$(d)\nE\n")
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range Of(script) {
			if len(c.Argv) == 0 || c.Line < 1 {
				t.Fatalf("%+v", c)
			}
		}
	})
}
