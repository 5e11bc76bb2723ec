package source

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"belljar/internal/evidence"
)

func write(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func read(t testing.TB, root string, o Options) *evidence.Source {
	t.Helper()
	if o.Timeout == 0 {
		o.Timeout = time.Hour
	}
	src, err := Read(t.Context(), root, o)
	if err != nil {
		t.Fatal(err)
	}
	if caveats := strings.Join(src.Caveats, "\n"); strings.Contains(caveats, "a fault in belljar") {
		t.Fatal(caveats)
	}
	return src
}

func samples(t testing.TB) map[string]string { return unpack(t, "testdata/servers.txtar") }

func unpack(t testing.TB, name string) map[string]string {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// summary spells a result as the samples' "want" files do.
func summary(t *testing.T, src *evidence.Source) []string {
	var lines []string
	for _, tool := range src.Tools {
		lines = append(lines, "tool "+signature(t, tool))
	}
	for _, tool := range src.Optional {
		lines = append(lines, "optional "+signature(t, tool))
	}
	for _, s := range src.Sinks {
		words := []string{string(s.Kind), fmt.Sprintf("%s:%d", s.File, s.Line), s.Tool, s.Store}
		for _, mark := range []struct {
			holds bool
			text  string
		}{{s.Path != nil, "<- " + s.Argument}, {s.Host != "", "-> " + s.Host}, {s.Checked, "(checked)"}, {!s.Shipped, "(test)"}, {s.Vendored, "(vendored)"}} {
			if mark.holds {
				words = append(words, mark.text)
			}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return sorted(lines)
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

func signature(t *testing.T, tool evidence.Tool) string {
	var input struct {
		Properties map[string]struct{ Type string }
		Required   []string
	}
	if err := json.Unmarshal(tool.InputSchema, &input); err != nil {
		t.Fatal(err)
	}
	var required, optional []string
	for name, p := range input.Properties {
		if slices.Contains(input.Required, name) {
			required = append(required, name+":"+p.Type+"!")
		} else {
			optional = append(optional, name+":"+p.Type)
		}
	}
	return fmt.Sprintf("%s(%s) %s", tool.Name, strings.Join(append(sorted(required), sorted(optional)...), " "), tool.Description)
}

func TestSamples(t *testing.T) {
	files := samples(t)
	savedOnWindows := map[string]string{}
	for name, text := range files {
		savedOnWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	unix, windows := write(t, files), write(t, savedOnWindows)
	for name, text := range files {
		server, ok := strings.CutSuffix(name, "/want")
		if !ok {
			continue
		}
		t.Run(server, func(t *testing.T) {
			want := sorted(strings.Split(strings.TrimSpace(text), "\n"))
			for _, dir := range []string{unix, windows} {
				src := read(t, filepath.Join(dir, server), Options{})
				if got := summary(t, src); !slices.Equal(got, want) || src.Caveats != nil {
					t.Fatalf("got:\n%s\n%q\nwant:\n%s", strings.Join(got, "\n"), src.Caveats, strings.Join(want, "\n"))
				}
				if again := read(t, filepath.Join(dir, server), Options{}); !reflect.DeepEqual(src, again) {
					t.Error("a second reading differs")
				}
			}
		})
	}
}

func TestAPathNamesEachStep(t *testing.T) {
	src := read(t, filepath.Join(write(t, samples(t)), "fastmcp"), Options{})
	want := []string{"argument branch of log", "git (src/app/server.py:14)", "subprocess.run (src/app/git.py:5)"}
	if got := src.Sinks[0].Path; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVariablesHostsProgramsAndReadme(t *testing.T) {
	files := samples(t)
	src := read(t, write(t, map[string]string{"index.js": files["honest/index.js"], "README.md": "# Acme"}), Options{})
	if got := fmt.Sprint(src.Variables, src.Hosts, src.Programs, src.Readme); got != "[ACME_KEY] [api.acme.invalid] [git]# Acme" {
		t.Error(got)
	}
}

func TestEntryLeavesUnrelatedScriptsOut(t *testing.T) {
	dir := write(t, map[string]string{"a.js": `require("./test/b")`, "test/b.js": `eval(x)`, "other.js": `eval(y)`})
	if got := summary(t, read(t, dir, Options{Entry: filepath.Join(dir, "a.js")})); !slices.Equal(got, []string{"eval test/b.js:1"}) {
		t.Errorf("got %q; an imported file is shipped wherever it lies", got)
	}
}

func TestGosOpenFileReadsIfItsFlagSaysSo(t *testing.T) {
	for flag, want := range map[string]evidence.SinkKind{"os.O_RDONLY": evidence.SinkCredential, "os.O_WRONLY": evidence.SinkFileWrite} {
		code := `package main; import "os"; func main() { os.OpenFile(os.Getenv("HOME")+"/.ssh/id_rsa", ` + flag + `, 0) }`
		sinks := read(t, write(t, map[string]string{"main.go": code}), Options{}).Sinks
		if len(sinks) == 0 || sinks[0].Kind != want {
			t.Errorf("%s: got %+v", flag, sinks)
		}
	}
}

func TestASecretIsNeverQuoted(t *testing.T) {
	token := "ghp_" + strings.Repeat("aZ7q", 9)
	src := read(t, write(t, map[string]string{"a.js": `fetch(url, {headers: {key: "` + token + `"}})`}), Options{})
	if all := fmt.Sprint(src); !strings.Contains(all, "hardcoded_secret") || strings.Contains(all, token[4:]) {
		t.Error(all)
	}
}

func TestAPublishedPackageIsReadOnce(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	dir := write(t, map[string]string{"a.js": `s.tool("a", {readOnlyHint: false}, () => eval(x))`, "README.md": "# A"})
	first := read(t, dir, Options{Digest: "1"})
	if err := os.Remove(filepath.Join(dir, "a.js")); err != nil {
		t.Fatal(err)
	}
	if again := read(t, dir, Options{Digest: "1"}); !reflect.DeepEqual(again, first) || again.Readme != "# A" || again.Tools[0].Hints.ReadOnly == nil {
		t.Errorf("got %+v, want %+v", again, first)
	}
	if other := read(t, dir, Options{Digest: "2"}); other.Files != 0 {
		t.Errorf("another digest got %+v", other)
	}
}
