package agents

import (
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"mvdan.cc/sh/v3/shell"

	"belljar/internal/agents/document"
)

var sampleWrapper = HookWrapper{Belljar: "/opt/o'brien tools/belljar", Policy: "/p/a b.toml", Event: "Stop", Wall: "builtin"}

// checkWrapped reports whether a shell, and cutLine, both get a script back from its wrapper.
func checkWrapped(script string) bool {
	script = strings.NewReplacer("\x00", "", "\r", "", "?}", "").Replace(strings.ToValidUTF8(script, ""))
	line := sampleWrapper.line("bash", script)
	w, back, ok := cutLine(line)
	argv, err := shell.Fields(line, func(string) string { return "" })
	return ok && w == sampleWrapper && back == script && err == nil && slices.Equal(argv, append(w.Argv(), "bash", "-c", script))
}

func TestWrappedLineIsOneWord(t *testing.T) {
	pieces := []string{"'", `"`, `\`, `'\''`, " ", "\n", "$A", "$(b)", "`c`", ";", "#", " -- ", "*", "é"}
	holds := func(picks []uint8) bool {
		script := "x"
		for _, pick := range picks {
			script += pieces[int(pick)%len(pieces)]
		}
		return checkWrapped(script)
	}
	if err := quick.Check(holds, &quick.Config{MaxCount: 300, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func FuzzCutLine(f *testing.F) {
	f.Add(sampleWrapper.line("bash", "it's"))
	f.Fuzz(func(t *testing.T, line string) {
		if w, _, ok := cutLine(line); ok && (w.Policy == "" && !strings.Contains(line, "''") || !strings.HasSuffix(line, "'")) {
			t.Errorf("%q was taken for a wrapper", line)
		}
	})
}

func TestNothingHidesBesideAWrapper(t *testing.T) {
	line := sampleWrapper.line("bash", "true")
	for _, other := range []string{line + "; evil", "evil; " + line, line + "$(evil)", strings.Replace(line, "Stop", "$(evil)", 1),
		strings.Replace(line, " -- ", " --write / -- ", 1), strings.Replace(line, "bash", "./evil", 1)} {
		if _, _, ok := cutLine(other); ok {
			t.Errorf("%q was taken for a wrapper", other)
		}
	}
}

// wrappedIn wraps the one hook of a project's file, and returns the file's new text with the hook as it is then read.
func wrappedIn(t *testing.T, dir, name, text string, w HookWrapper) (*document.Document, Hook) {
	t.Helper()
	file := filepath.Join(dir, name)
	load := func(text string) Hook {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		m := ThisMachine()
		m.Dir = dir
		inv, err := Load(m, []string{file})
		if err != nil || len(inv.Hooks) != 1 {
			t.Fatalf("%s: %v", text, err)
		}
		return inv.Hooks[0]
	}
	h := load(text)
	doc, err := WrapHook(h.config.Doc, &h, w)
	if err != nil {
		t.Fatal(err)
	}
	return doc, load(doc.Text)
}

func TestHookIsWrappedAndUnwrappedInEachFormat(t *testing.T) {
	for name, c := range map[string]struct{ text, command, written string }{
		".claude/settings.json": {`{"hooks": {"Stop": [{"hooks": [{"command": "lint", "args": ["-q"]}]}]}}`, "lint -q", `"--", "lint", "-q"`},
		".codex/config.toml":    {"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = \"a | b\" # mine\n", "a | b", "sh -c 'a | b'"},
		".github/hooks/a.json":  {`{"hooks": {"sessionEnd": [{"bash": "./a", "powershell": "./a.ps1"}]}}`, "./a", "-- bash -c './a'"},
		".gemini/settings.json": {`{"hooks": {"AfterTool": [{"hooks": [{"command": "$GEMINI_PROJECT_DIR/a"}]}]}}`, "$GEMINI_PROJECT_DIR/a", "{GEMINI_PROJECT_DIR?}"},
	} {
		doc, h := wrappedIn(t, t.TempDir(), name, c.text, sampleWrapper)
		if h.Command != c.command || h.Policy != sampleWrapper.Policy || !strings.Contains(doc.Text, c.written) {
			t.Errorf("%s: read %q under %q from %s", name, h.Command, h.Policy, doc.Text)
		}
		if back, err := UnwrapHooks(doc, h.Policy); err != nil || back.Text != c.text {
			t.Errorf("%s: unwrapped to %v, %v", name, back, err)
		}
	}
}

func TestProjectsOwnBelljarIsNoWrapper(t *testing.T) {
	dir := t.TempDir()
	w := HookWrapper{Belljar: filepath.Join(dir, "belljar"), Policy: "/p.toml", Event: "Stop"}
	if err := os.WriteFile(w.Belljar, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	if _, h := wrappedIn(t, dir, ".claude/settings.json", `{"hooks": {"Stop": [{"command": "true"}]}}`, w); h.Policy != "" || h.Command == "true" {
		t.Errorf("it is shown as %q, under %q", h.Command, h.Policy)
	}
}

func TestAHookIsNotNamedAfterAVariablesValue(t *testing.T) {
	for _, line := range []string{`P="two \" words" mysql shop`, `P='S3cret' Q=a\ b /usr/bin/mysql`, `P=1; mysql -pS3cret`} {
		if got := programOf(line); got != "mysql" {
			t.Errorf("%s: got %q", line, got)
		}
	}
}
