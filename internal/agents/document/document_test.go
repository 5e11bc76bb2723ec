package document

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func parse(t interface{ Fatalf(string, ...any) }, name, text string) *Document {
	d, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return d
}

// layouts all hold s.a.command = "npx" and s.a.args = ["x"], and s.b.command = "b" with no args.
var layouts = [][2]string{
	{"a.json", `{"s":{"a":{"command":"npx","args":["x"]},"b":{"command":"b"}}}`},
	{"a.json", "// é\n{\n\t\"s\": {\n\t\t\"a\": {\n\t\t\t\"command\": \"n\\u0070x\", // why\n\t\t\t\"args\": [\n\t\t\t\t\"x\", /* c */\n\t\t\t],\n\t\t},\n" +
		"\t\t\"b\": {\n\t\t\t\"command\": \"b\" // last\n\t\t}\n\t}\n} // end"},
	{"a.json", "{\"s\": {\"a\": {\"command\": \"npx\", \"args\": [\"x\"]},\n  \"b\": {\n    \"command\": \"b\",\n    \"env\": {}}}}"},
	{"a.toml", "# é\n[s.a]\ncommand = 'npx' # why\nargs = [\n  \"x\", # c\n]\n\n[s.b]\n  command = \"b\"\n[s.b.env]\nA = \"1\"\n"},
	{"a.toml", "[s]\na = { command = \"npx\", args = [\"x\"] }\nb.command = \"b\""},
	{"a.yaml", "s:\n  a:\n    command: npx # é\n    args:\n      - x # c\n  b:\n    command: 'b'\n    env:\n      A: 1\n"},
	{"a.yaml", "s:\n  a: {é: 1, command: \"npx\", args: [x]}\n  b: {command: b}\n"},
	{"a.yaml", "s:\n  a:\n    args:\n    - x\n    command: npx\n  b:\n    command: b"},
}

func TestEditsCanBeTakenBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		text := strings.ReplaceAll(layout[1], "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		words := rapid.SliceOfN(rapid.StringMatching(`[ -~é\t]{0,12}`), 1, 4).Draw(t, "words")
		original := parse(t, layout[0], text)
		must := func(d *Document, err error) *Document {
			if err != nil {
				t.Fatal(err)
			}
			return d
		}
		command, args, added := []string{"s", "a", "command"}, []string{"s", "a", "args"}, []string{"s", "b", "args"}

		d := must(original.Set(command, NewString(words[0]), ""))
		d = must(d.Prepend(args, words, ""))
		d = must(d.Prepend(added, words, "command"))
		if got := d.Root.Get(args...).Values(); !slices.Equal(got, append(words, "x")) || !slices.Equal(d.Root.Get(added...).Values(), words) {
			t.Fatalf("after the edits:\n%s", d.Text)
		}

		if layout[0] != "a.yaml" { // whose lists need have no brackets
			d = must(must(d.AddLine(added, "new", `"new",`)).DropItem(added, 0))
		}
		d = must(d.Delete(added))
		d = must(d.DropFirst(args, len(words)))
		d = must(d.Set(command, original.Root.Get(command...), ""))
		if d.Text != text {
			t.Fatalf("got\n%s\nwant\n%s", d.Text, text)
		}
	})
}

func TestDelete(t *testing.T) {
	for _, c := range [][4]string{
		{"a.json", "k", `{"k": 1, "b": 2}`, `{"b": 2}`},
		{"a.json", "k", "{\n  \"a\": 1, // c, d\n  \"k\": {\n    \"x\": 1\n  }\n}", "{\n  \"a\": 1 // c, d\n}"},
		{"a.toml", "s/k", "[s]\na = 1\n[s.k]\nx = 1\n[t]\n", "[s]\na = 1\n[t]\n"},
		{"a.yaml", "0/k", "- k: 1\n  b: 2\n", "- b: 2\n"},
		{"a.yaml", "k", "a: 1\nk:\n  x: 1\n  y: [2]\nb: 2\n", "a: 1\nb: 2\n"},
	} {
		d, err := parse(t, c[0], c[2]).Delete(strings.Split(c[1], "/"))
		if err != nil || d.Text != c[3] {
			t.Errorf("%q: got %+v, %v", c[2], d, err)
		}
	}
}

func TestAnEditThatWouldSpreadIsRefused(t *testing.T) {
	d := parse(t, "a.yaml", "a: &base\n  command: x\n  args: &list [y]\nb:\n  <<: *base\n  name: b\nc:\n  args: *list\n")
	if _, err := d.Set([]string{"a", "command"}, NewString("z"), ""); !errors.Is(err, ErrLayout) {
		t.Errorf("changing an anchored map: %v", err)
	}
	if _, err := d.Set([]string{"b", "command"}, NewString("z"), ""); err != nil {
		t.Errorf("overriding a merged key: %v", err)
	}
	if _, err := d.Prepend([]string{"c", "args"}, []string{"z"}, ""); err != nil {
		t.Errorf("replacing an alias: %v", err)
	}
}

func TestMayHoldMissesNoSpelling(t *testing.T) {
	d := parse(t, "a.json", `{"plain": [{"a": "x --policy y"}], "escaped": [{"a": "\u002d-policy"}], "other": [{"a": "x"}]}`)
	for key, want := range map[string]bool{"plain": true, "escaped": true, "other": false} {
		if got := d.Root.Get(key).MayHold("--policy"); got != want {
			t.Errorf("%s: got %v", key, got)
		}
	}
}

func TestEncodingIsKept(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoder := unicode.UTF16(order, unicode.UseBOM).NewEncoder()
		before, _ := encoder.String(`{"a": "é"}`)
		want, _ := encoder.String(`{"a": "😀"}`)
		d, err := parse(t, "a.json", before).Set([]string{"a"}, NewString("😀"), "")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := d.Bytes(); err != nil || string(got) != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestErrorsNameTheLineAndQuoteNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\n\"token\": \"hunter2\\x\"}", "line 2: not valid JSON"},
		{"a.json", "{\n\n\"token\": hunter2}", "line 3: not valid JSON (text without quotes"},
		{"a.json", "{\"a\": 1\n\"token\": \"hunter2\"}", "line 2: not valid JSON (a comma"},
		{"a.json", "{\"token\": \"hunter2\"\n", "line 1: not valid JSON (it ends too early"},
		{"a.json", strings.Repeat(`["]",`, 1<<20), "nested deeper"},
		{"a.toml", "\ntoken = hunter2\n", "line 2: not valid TOML"},
		{"a.toml", "[a]\nhunter2 = 1\nhunter2 = 2\n", "line 3: not valid TOML (a key or table is defined twice)"},
		{"a.toml", "a = " + strings.Repeat("[", 1<<20), "line 1"},
		{"a.yaml", "a: 1\ntoken: *hunter2\n", "not valid YAML"},
		{"a.yaml", "a: 1\ntoken: \"hunter2\\q\"\n", "line 2: not valid YAML"},
		{"a.yaml", "a: &a [*a, *a]\n", "nested deeper"},
		{"a.json", "{\x00}\x00", "not text"},
	} {
		_, err := Parse(c[0], []byte(c[1]))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: %v; want %q", c[1], err, c[2])
		}
	}
}

func FuzzParseAndEdit(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout[0], layout[1])
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		d, err := Parse(name, []byte(text))
		if err != nil {
			return
		}
		for _, path := range [][]string{{"s", "a", "args"}, {"s", "b", "args"}, {"s", "a"}, {"s"}} {
			_, _ = d.Delete(path)
			if edited, err := d.Prepend(path, []string{"w"}, "command"); err == nil && edited.Root.Get(append(path, "0")...).Value() != "w" {
				t.Errorf("%q became %q", text, edited.Text)
			}
		}
	})
}
