package markdown

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBlocks(t *testing.T) {
	got := Blocks("# A\n\n## B\n\nSteps:\n\n1. One `x y`\n2. Two:\n   ```SH\n   ls\n   ```\n\n<!--\n~~~\npwd\n~~~\n-->\n")
	above := []string{"A", "B"}
	want := []Block{
		{Text: "One `x y`", Line: 7, Headings: above, Titled: true, Lead: "Steps:"}, {Text: "Two:", Line: 8, Headings: above, Titled: true, Lead: "Steps:"},
		{Text: "ls\n", Line: 10, IsCode: true, Language: "sh", Headings: above, Titled: true, Lead: "Two:"},
	}
	if !reflect.DeepEqual(got[3:6], want) || got[7].Text != "pwd\n" {
		t.Errorf("got %+v", got)
	}
	if spans := got[3].Spans(); len(spans) != 1 || spans[0] != (Span{"x y", 7, "One `x y`", "One "}) {
		t.Errorf("got %+v", spans)
	}
}

func TestNoTextIsLost(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "\n\n", "- ", "> ", "    ", "# ", "```\n", "<!--", "[a]: ", "1. ", strings.Repeat("> ", 200)}))
		text := strings.Join(marks.Draw(t, "before"), "") + " needle\n" + strings.Join(marks.Draw(t, "after"), "")
		for _, b := range Blocks(text) {
			if strings.Contains(b.Text, "needle") {
				return
			}
		}
		t.Fatalf("lost in %q", text)
	})
}

func FuzzBlocks(f *testing.F) {
	f.Add("# a\n- `b`\n  ```c\n  d\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range Blocks(text) {
			if b.Spans(); b.Line < 1 || b.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("line %d", b.Line)
			}
		}
	})
}
