package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFrontMatterAsPeopleTypeIt(t *testing.T) {
	const tail = "allowed-tools: Bash(git:*), Read\n---\nText\n"
	for head, want := range map[string]string{
		"---\ndescription: Plain.\n":                              "Plain.",
		"\ufeff---\ndescription: Plain.\n":                        "Plain.",
		"---\nname: a\x00\ndescription: Plain.\n":                 "Plain.",
		"---  \ndescription: Plain.\n":                            "Plain.",
		"---\ndescription: Use when: asked\n":                     "Use when: asked",
		"---\ndescription:\tUse when: asked\t\n":                  "Use when: asked",
		"---\ndescription:Tight\n":                                "Tight",
		"---\ndescription: Use when:\n  asked: twice\n":           "Use when: asked: twice",
		"---\ndescription: \"Quoted\" and more\n":                 `"Quoted" and more`,
		"---\ndescription: `code` first\n":                        "`code` first",
		"---\ndescription: *Bold* first\n":                        "*Bold* first",
		"---\nargument-hint: [a] [b]\ndescription: 'It''s'\n":     "It's",
		"---\nargument-hint: [a] [b]\ndescription: >\n\tA\n\tb\n": "A b",
	} {
		for _, text := range []string{head + tail, strings.ReplaceAll(head+tail, "\n", "\r\n")} {
			root := parse(t, "SKILL.md", text).Root
			if got := strings.TrimSpace(root.Get("description").Value()); got != want || root.Get("allowed-tools").Value() != "Bash(git:*), Read" {
				t.Errorf("%q: the description is %q, and the tools %q", text, got, root.Get("allowed-tools").Value())
			}
		}
	}
}

func TestAFaultyKeyLeavesTheHooksWhole(t *testing.T) {
	d := parse(t, "SKILL.md", "---\nname: a: b\nhooks:\n\tStop:\n\t\t- hooks:\n\t\t\t\t- command: echo done: all\n---\n")
	path := []string{"hooks", "Stop", "0", "hooks", "0", "command"}
	if n := d.Root.Get(path...); n.Value() != "echo done: all" || n.Line != 6 {
		t.Errorf("got %+v", n)
	}
}

// Whatever the other keys hold, a key that is sound keeps its value and its line.
func TestSoundKeysSurviveTheirNeighbours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := []string{"---"}
		for i, value := range rapid.SliceOfN(rapid.StringMatching("[a :\\[\\]*&!#@`\t|>,%-]{0,12}"), 1, 5).Draw(t, "values") {
			lines = append(lines, fmt.Sprintf("key%d: %s", i, value))
		}
		at := rapid.IntRange(1, len(lines)).Draw(t, "at")
		text := strings.Join(slices.Insert(lines, at, "tools:\n  - Read\n  - Bash"), "\n") + "\n---\n"
		if n := parse(t, "a.md", text).Root.Get("tools"); !slices.Equal(n.Values(), []string{"Read", "Bash"}) || n.Line != at+1 {
			t.Fatalf("%q: got %+v", text, n)
		}
	})
}

func FuzzFrontMatter(f *testing.F) {
	f.Add("name: a: b\nhooks:\n\tStop:\n\t- command: [x] y\n")
	f.Add("a: &a [*a]\n\"b\":c")
	f.Fuzz(func(t *testing.T, head string) {
		root := parseFrontMatter("---\n" + head + "\n")
		if !root.Is(Map) && !root.Is(Null) {
			t.Errorf("%q is read as %+v", head, root)
		}
	})
}
