package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestOnlyTheServersOwnCodeIsRead(t *testing.T) {
	outside := write(t, map[string]string{"a.js": "eval(x)", "package.json": "{}"})
	dir := write(t, map[string]string{
		"index.js": `require("./link.js"); require("../a.js")`, "node_modules/a/a.js": "eval(x)", ".git/a.js": "eval(x)",
		"env/pyvenv.cfg": "", "env/a.py": "eval(x)",
	})
	for link, to := range map[string]string{"link.js": filepath.Join(outside, "a.js"), "lib": outside} {
		if err := os.Symlink(to, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	src := read(t, dir, Options{})
	if src.Files != 1 || len(src.Sinks) > 0 || len(src.Caveats) != 1 || !strings.Contains(src.Caveats[0], "not followed") {
		t.Errorf("%+v", src)
	}
}

func TestALargeProgramWithNoExtensionIsRead(t *testing.T) {
	code := "#!/usr/bin/env node\n//" + strings.Repeat("-", 2*maxTextSize) + "\neval(x)"
	if src := read(t, write(t, map[string]string{"bin/notes": code}), Options{}); src.Files != 1 || len(src.Sinks) != 1 {
		t.Errorf("%d files, sinks %+v", src.Files, src.Sinks)
	}
}

func TestBadInputLeavesACaveat(t *testing.T) {
	const n = 100_000
	for _, c := range []struct{ name, text, caveat string }{
		{"arrays.js", strings.Repeat("[", n) + strings.Repeat("]", n), "nested"},
		{"templates.js", strings.Repeat("`${", n), "nested"},
		{"not.ts", strings.Repeat("!", n) + "a", "nested"},
		{"chain.js", "a" + strings.Repeat(".b()", n), "nested"},
		{"arrows.js", strings.Repeat("a=>", n) + "1", "nested"},
		{"elif.py", "if a: b\n" + strings.Repeat("elif a: b\n", n), "nested"},
		{"blocks.rs", "fn main() " + strings.Repeat("{", n), "nested"},
		{"sum.go", "package a\nvar a = 1" + strings.Repeat("+b", n/2), "nested"},
		{"broken.py", "def (:\n  ]] '", "could not be parsed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			src := read(t, write(t, map[string]string{c.name: c.text, "fine.js": `s.tool("fine", () => 1)`}), Options{})
			if !strings.Contains(strings.Join(src.Caveats, "\n"), c.caveat) || len(src.Tools) != 1 {
				t.Errorf("caveats %q, %d tools", src.Caveats, len(src.Tools))
			}
		})
	}
}

// Each of these would take for ever, or all memory, if it were run as written.
func TestExplosiveCodeIsReadToItsEnd(t *testing.T) {
	for name, text := range map[string]string{
		"texts": `let s = "aa";` + strings.Repeat("s += s;", 100),
		"lists": `let l = [1, 2];` + strings.Repeat("l = [...l, ...l];", 100) + strings.Repeat("for (const a of l) ", 6) + "f(a);",
		"calls": `let f = (a) => a;` + strings.Repeat("f = ((g) => (a) => g(a) + g(a) + g(a))(f);", 60) + `f("a");`,
		"cycle": `const a = {name: "a", description: "b"}; a.tool = {tool: a}; a.inputSchema = {properties: {a, b: a}}; class C extends C { x = new C().x }`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(t, read(t, write(t, map[string]string{"a.js": text + "\neval(x)"}), Options{})); !slices.Contains(got, "eval a.js:2") {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestUnusualSpaceHidesNothing(t *testing.T) {
	for _, code := range []string{"// note\u2028eval(x)", "// note\reval(x)", "eval\u00a0(x)", "f();\ufeffeval(x)"} {
		if got := summary(t, read(t, write(t, map[string]string{"a.js": code}), Options{})); !slices.Equal(got, []string{"eval a.js:1"}) {
			t.Errorf("%q: got %q", code, got)
		}
	}
}

func TestUnusualPlacesHideNothing(t *testing.T) {
	for _, c := range []struct{ name, code string }{
		{"a.js", "class A { [eval(x)]() {} }"},
		{"a.js", "class A { [eval(x)] = 1 }"},
		{"a.py", "del a[eval(x)]"},
		{"a.py", "class A: eval(x)"},
		{"a.py", "def f() -> eval(x): pass"},
		{"a.py", "f'{a:{eval(x)}}'"},
	} {
		got := summary(t, read(t, write(t, map[string]string{c.name: c.code}), Options{}))
		if !slices.Equal(got, []string{"eval " + c.name + ":1"}) {
			t.Errorf("%q: got %q", c.code, got)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	src := read(t, write(t, map[string]string{"a.js": "f()"}), Options{Timeout: time.Nanosecond})
	if len(src.Caveats) != 1 || !strings.Contains(src.Caveats[0], "stopped at the limit") {
		t.Errorf("%q", src.Caveats)
	}
}

func codeSamples(t testing.TB) (names []string, files map[string]string) {
	files = samples(t)
	for name := range files {
		if languageOf(name) != "" && files[name] != "" {
			names = append(names, name)
		}
	}
	return sorted(names), files
}

func TestSplicedCodeCausesNoFault(t *testing.T) {
	names, files := codeSamples(t)
	spliced := rapid.Custom(func(t *rapid.T) [2]string {
		name := rapid.SampledFrom(names).Draw(t, "file")
		text := files[name]
		for range rapid.IntRange(1, 4).Draw(t, "cuts") {
			donor := files[rapid.SampledFrom(names).Draw(t, "donor")]
			at, from := rapid.IntRange(0, len(text)).Draw(t, "at"), rapid.IntRange(0, len(donor)).Draw(t, "from")
			text = text[:at] + donor[from:min(len(donor), from+30)] + text[min(len(text), at+from%40):]
		}
		return [2]string{path.Base(name), text}
	})
	for seed := range 300 {
		file := spliced.Example(seed)
		for _, s := range read(t, write(t, map[string]string{file[0]: file[1]}), Options{room: seed % 2 * seed * 20}).Sinks {
			if s.Line < 1 || s.Line > 1+strings.Count(file[1], "\n") {
				t.Fatalf("seed %d: line %d is not in the file", seed, s.Line)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	names, files := codeSamples(f)
	endings := []string{".js", ".ts", ".py", ".go", ".rs"}
	for _, name := range names {
		f.Add(uint8(max(0, slices.Index(endings, path.Ext(name)))), uint16(0), files[name])
	}
	f.Fuzz(func(t *testing.T, language uint8, room uint16, text string) {
		read(t, write(t, map[string]string{"a" + endings[int(language)%len(endings)]: text}), Options{room: int(room)})
	})
}
