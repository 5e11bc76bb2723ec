package term

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHangWrapsUnderItsLabel(t *testing.T) {
	p := Page{Width: 30}
	p.Hang(Plain.Of("Fix:"), 6, Plain.Of("one two three four five six "), Plain.Of("a-word-that-is-longer-than-any-line end"))
	want := "Fix:  one two three four five\n      six \n      a-word-that-is-longer-than-any-line\n      end\n"
	if got := p.b.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestASuggestedCommandStaysOnOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"belljar allow files --write '/my own/notes'":           "belljar allow files --write '/my own/notes'\n",
		"to change it: belljar harden --from /a/b.json":         "to change it:\nbelljar harden --from /a/b.json\n",
		"To stop: belljar allow a --tool b. It then just runs.": "To stop:\nbelljar allow a --tool b.\nIt then just runs.\n",
		"and then 'belljar harden --undo' takes it all back":    "and then\n'belljar harden --undo'\ntakes it all back\n",
		"belljar asks before it runs such a tool":               "belljar asks before it\nruns such a tool\n",
		"belljar allow \x00":                                    "belljar allow \\u{0}\n",
	} {
		p := Page{Width: 25}
		if p.Line(Plain.Of(text)); p.b.String() != want {
			t.Errorf("got %q, want %q", p.b.String(), want)
		}
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	var p Page
	p.Table(1, [][]Span{{Plain.Of("天気"), Plain.Of("x")}, {Plain.Of("a"), Plain.Of("y")}, {Plain.Of("b"), {}}})
	if got, want := p.b.String(), " 天気  x\n a     y\n b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyOurColoursGetThrough(t *testing.T) {
	p := Page{Color: true}
	p.Line(Red.Of("a\x1b[2J\r\nb"))
	if got, want := p.b.String(), "\x1b[1;31m"+`a\u{1b}[2J\u{d}\nb`+"\x1b[0m\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrappingLosesNothing(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	text := rapid.StringMatching(`[ab天 ]{0,60}`)
	rapid.Check(t, func(t *rapid.T) {
		first, second := text.Draw(t, "first"), text.Draw(t, "second")
		p := Page{Width: rapid.IntRange(0, 50).Draw(t, "width")}
		p.Hang(Span{}, rapid.IntRange(0, 40).Draw(t, "indent"), Plain.Of(first), Plain.Of(second))
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if squeeze(p.b.String()) != squeeze(first+second) {
			t.Fatalf("got %q", p.b.String())
		}
	})
}
