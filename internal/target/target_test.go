package target

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// workFolder makes a folder with a few servers in it, and a home beside it.
func workFolder(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("HOME", filepath.Join(dir, "home"))
	dir = filepath.Join(dir, "work")
	for _, file := range []string{
		"weather/pyproject.toml", "weather/dist/index.js", "tools.json", "m.wasm", "p-1.0.tar.gz", "my tools/run", "npx", "notes.py",
	} {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	return dir
}

// describe writes the fields of a target that are set.
func describe(t Target, dir string) string {
	text := string(t.Kind) + " " + t.Package + t.Path + t.URL
	for _, field := range []struct {
		name  string
		value any
	}{
		{"version", t.Version}, {"bin", t.Bin}, {"extras", t.Extras}, {"with", t.With}, {"subdir", t.Subdir},
		{"args", t.Args}, {"env", t.Env}, {"headers", t.Headers}, {"policy", t.Policy},
	} {
		if value := fmt.Sprint(field.value); value != "" && value != "[]" && value != "map[]" {
			text += " " + field.name + "=" + value
		}
	}
	if t.Dir != dir {
		text += " dir=" + t.Dir
	}
	return strings.NewReplacer(dir, ".", filepath.Dir(dir)+"/home", "~").Replace(text)
}

func TestParse(t *testing.T) {
	dir := workFolder(t)
	for arg, want := range map[string]string{
		"npx:@example/notes@^1.2":          "npx @example/notes version=^1.2",
		"npx:notes@~1.2":                   "npx notes version=~1.2",
		"npx:./weather":                    "directory ./weather",
		"npx:github:example/notes#v1":      "git https://github.com/example/notes version=v1",
		"uvx:notes[cli,db]==1.0":           "uvx notes version=1.0 extras=[cli db]",
		"uvx:notes>=1,<2":                  "uvx notes version=>=1,<2",
		"uvx:notes@latest":                 "uvx notes",
		"docker:images.invalid:5000/a:1":   "docker images.invalid:5000/a:1",
		"git:https://a.invalid/r.git#main": "git https://a.invalid/r.git version=main",
		"git:git@a.invalid:team/r.git":     "git git@a.invalid:team/r.git",
		"git:weather":                      "git ./weather",
		"https://a.invalid/mcp":            "remote https://a.invalid/mcp",
		"weather":                          "directory ./weather",
		"tools.json":                       "tools ./tools.json",
		"m.wasm":                           "wasm ./m.wasm",
		"p-1.0.tar.gz":                     "archive ./p-1.0.tar.gz",
	} {
		got, err := Parse(arg)
		if err != nil || describe(got, dir) != want || !got.Named || got.Label != arg {
			t.Errorf("Parse(%q) = %s, %v; want %s", arg, describe(got, dir), err, want)
		}
	}
}

func TestParseSaysWhatToDo(t *testing.T) {
	workFolder(t)
	for arg, want := range map[string]string{
		"notes-mcp":                     "npx:notes-mcp (npm) or uvx:notes-mcp",
		"@example/notes":                "write npx:@example/notes",
		"npm:notes":                     "write npx:notes",
		"npx -y notes":                  "after --",
		"notes.py":                      "-- python3 notes.py",
		"./gone":                        "no file or folder",
		"":                              "empty",
		"npx:":                          "not the name of an npm package",
		"npx:--registry=x":              "not the name",
		"npx:a@--x":                     "not a version",
		"uvx:-e":                        "not the name",
		"uvx:a==1;rm":                   "not a version",
		"docker:--privileged":           "not an image",
		"git:--upload-pack=x":           "not a git repository",
		"git:ext::sh -c x":              "not a git repository",
		"git:ssh://-oProxyCommand=x/r":  "not a git repository",
		"git:https://a.invalid/r#--all": "branch, tag or commit",
		"https://":                      "https://HOST/PATH",
		"ftp://me:hunter2@a.invalid/x":  "me:****@",
	} {
		if _, err := Parse(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v; want %q", arg, err, want)
		}
	}
}

func TestFromCommand(t *testing.T) {
	dir := workFolder(t)
	for line, want := range map[string]string{
		"npx|-y|notes@1.0.0|--root|x":                               "npx notes version=1.0.0 args=[--root x]",
		`C:\node\npx.cmd|-p|other|--package=@a/notes|notes|x`:       "npx @a/notes bin=notes with=[other] args=[x]",
		"npm|exec|--yes|notes|--|-v":                                "npx notes args=[-v]",
		"cmd|/c|pnpm|dlx|notes":                                     "npx notes",
		"cmd.exe|/d|/C|yarn dlx notes":                              "npx notes",
		"/usr/bin/env|A=1|bunx|--bun|notes":                         "npx notes env=map[A:1]",
		"npx -y notes --region 'a b'|x":                             "npx notes args=[--region a b x]",
		"uvx|--python|3.12|--with|a,b|--from|notes[x]==1|n|-v":      "uvx notes version=1 bin=n extras=[x] with=[a b] args=[-v]",
		"uv|tool|run|notes@2":                                       "uvx notes version=2",
		"pipx|run|--spec|notes|n":                                   "uvx notes bin=n",
		"uvx|--from|git+https://a.invalid/r@v1#subdirectory=s|n":    "git https://a.invalid/r version=v1 bin=n subdir=s",
		"uvx|--from|./weather|w":                                    "directory ./weather bin=w",
		"uv|--directory|weather|run|w.py|-v":                        "directory ./weather bin=w.py args=[-v] dir=./weather",
		"uv|run|--with|httpx|notes.py":                              "command python3 with=[httpx] args=[notes.py]",
		"uv|run|--with|mcp[cli]|mcp|run|notes.py":                   "uvx mcp bin=mcp extras=[cli] args=[run notes.py]",
		"uv|run|--with|python-notes|python-notes|x":                 "uvx python-notes bin=python-notes args=[x]",
		"uv|run|--with|httpx|python3.12|notes.py":                   "command python3 with=[httpx] args=[notes.py]",
		"docker|run|-it|--rm|-e|A|-eB=1|-v|/a:/b|img:1|x":           "docker img:1 args=[x] env=map[A: B:1]",
		"podman|container|run|--entrypoint=e|--name|n|img":          "docker img bin=e",
		"bash|-lc|cd ~/r && export A=1; B=2 exec ./r --stdio":       "command ~/r/r args=[--stdio] env=map[A:1 B:2] dir=~/r",
		"sh|-c|A=Bearer\\ x npx notes":                              "command sh args=[-c A=Bearer\\ x npx notes]",
		"sh|-c|prepare && npx notes":                                "command sh args=[-c prepare && npx notes]",
		"sh|-c|npx notes $(cat x)":                                  "command sh args=[-c npx notes $(cat x)]",
		"sh|-c|npx notes $UNKNOWN":                                  "command sh args=[-c npx notes $UNKNOWN]",
		"sh|-c|exit 3":                                              "command sh args=[-c exit 3]",
		"env":                                                       "command env",
		"./my tools/run|x":                                          "command ./my tools/run args=[x]",
		"./npx|notes":                                               "command ./npx args=[notes]",
		"belljar|run|--policy|p.toml|--|npx|notes|x":                "npx notes args=[x] policy=./p.toml",
		"belljar|run|--read|a|npx:notes|--|x":                       "npx notes args=[x]",
		"env|A=b|npx|mcp-remote|https://a.invalid|--header|K: ${A}": "remote https://a.invalid headers=map[K:b]",
	} {
		got := FromCommand(strings.Split(line, "|"), nil, dir)
		if got.Err != nil || describe(got, dir) != want || got.Confined != strings.HasPrefix(line, "belljar") {
			t.Errorf("%s\n got %s (%v)\nwant %s", line, describe(got, dir), got.Err, want)
		}
	}
}

func TestAGroupOfShortFlagsHidesNoVolume(t *testing.T) {
	got := FromCommand(strings.Fields("docker run -itv /a:/b:ro -ie A=1 img"), nil, "/work")
	if fmt.Sprint(got.Volumes(), got.Env) != "[{/a /b true}] map[A:1]" {
		t.Errorf("got %+v", got)
	}
}

func TestNames(t *testing.T) {
	dir := workFolder(t)
	for line, want := range map[string]string{
		"node --import x.js weather/dist/index.js": "weather",
		"python3 -u notes.py":                      "notes",
		"python3 -m notes_server":                  "notes_server",
		"npx tsx weather/src/server.ts":            "weather",
		"/opt/bin/notes-mcp --stdio":               "notes-mcp",
		"docker run a.invalid:5000/team/clock:1":   "clock",
	} {
		if got := FromCommand(strings.Fields(line), nil, dir).Name; got != want {
			t.Errorf("%s is named %q, want %q", line, got, want)
		}
	}
}

func TestPinned(t *testing.T) {
	for arg, want := range map[string]bool{
		"npx:a@1.2.3": true, "npx:a@1.2.3-rc.1": true, "npx:a@2": false, "npx:a@1.2.x": false, "npx:a@latest": false, "npx:a": false,
		"uvx:a==1.0": true, "uvx:a==1.*": false, "uvx:a>=1": false, "docker:a:1.0": false, "docker:a@sha256:00": true,
		"git:https://a.invalid/r#main": false, "git:https://a.invalid/r#0123abcd": true,
	} {
		if got, err := Parse(arg); err != nil || got.Pinned() != want || got.String() != arg {
			t.Errorf("%s: pinned %v, written %s, %v", arg, got.Pinned(), got.String(), err)
		}
	}
}

func FuzzNothingBecomesAnOption(f *testing.F) {
	for _, seed := range []string{"npx|-p|a@1|b", "uvx|--from|git+ssh://a@b/c@d#e|f", "sh|-c|cd ~ && A=$B c", "docker|run|-v|C:/a:/b|c", "a b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got := FromCommand(strings.Split(line, "|"), nil, "/nowhere")
		got.Volumes()
		for _, value := range append([]string{got.Package, got.Version, got.URL}, got.With...) {
			if got.Err == nil && strings.HasPrefix(value, "-") {
				t.Errorf("%q gives %+v", line, got)
			}
		}
	})
}

func TestAContainersEnvFileIsNamedAsLeftOut(t *testing.T) {
	got := FromCommand(strings.Fields("docker run -i --env-file .env img"), nil, "/work")
	if got.Package != "img" || len(got.Caveats) != 1 || !strings.Contains(got.Caveats[0], "--env-file") {
		t.Errorf("got %+v", got)
	}
}
