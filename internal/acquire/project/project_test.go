package project

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
)

func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

const (
	nodeServer   = `{"name": "a", "bin": "dist/cli.js", "dependencies": {"@modelcontextprotocol/sdk": "1"}}`
	pythonServer = "[project]\nname = 'b'\ndependencies = ['mcp[cli]>=1']\n[project.scripts]\nb = 'b.app:main'\n"
	goMain       = "package main\nfunc main() {}"
)

func TestFind(t *testing.T) {
	for want, files := range map[string]fstest.MapFS{
		"[{. Node}]":   tree("package.json", nodeServer, "examples/x/package.json", nodeServer),
		"[{. Python}]": tree("server.py", "import sys"),
		"[{. Go}]":     tree("go.mod", "module x", "cmd/x/main.go", goMain),
		"[{. Rust}]":   tree("Cargo.toml", "[package]\nname = 'x'\n[dependencies]\nrmcp = '1'", "src/main.rs", ""),
		"[{src/a Node} {src/b Python}]": tree("package.json", `{"workspaces": ["src/*"]}`, "src/a/package.json", nodeServer,
			"src/b/pyproject.toml", pythonServer, "src/lib/package.json", `{"name": "mcp-lib", "exports": "./x.js"}`, "test/package.json", nodeServer),
		"[{examples/x Node}]": tree("examples/x/package.json", nodeServer, "node_modules/y/package.json", nodeServer),
		"[]":                  tree("README.md", "mcp"),
	} {
		if got := fmt.Sprint(Find(files)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatStarts(t *testing.T) {
	for want, got := range map[string]any{
		"dist/cli.js": NodeEntry(tree("package.json", nodeServer, "dist/cli.js", "", "src/cli.ts", ""), ".", ""),
		"src/cli.ts":  NodeEntry(tree("package.json", nodeServer, "src/cli.ts", "", "src/index.ts", ""), ".", ""),
		"cmd/x-mcp":   GoMain(tree("cmd/mcpcurl/main.go", goMain, "cmd/x-mcp/main.go", goMain), ".", ""),
		"[-m b]":      PythonArgs(tree("src/b/__main__.py", ""), ".", ""),
		"[-c import sys; from b.app import main; sys.exit(main())]": PythonArgs(tree("pyproject.toml", pythonServer), ".", ""),
		"[lib a]": BuildOrder(tree("a/package.json", `{"dependencies": {"l": "*"}}`, "lib/package.json", `{"name": "l"}`), ".", "a"),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestRequirements(t *testing.T) {
	r := ReadRequirements(tree(
		"requirements.txt", "mcp>=1.2 ; python_version > '3.9' # the SDK\r\n--index-url https://x.invalid\n-e ./evil\nx @ git+https://x.invalid/x\nshared\n",
		"libs/shared/pyproject.toml", "[project]\nname = 'shared'\ndependencies = ['httpx']",
		"uv.lock", "[[package]]\nname = 'mcp'\nversion = '1.9.4'"), ".", nil)
	const want = `["mcp>=1.2 ; python_version > '3.9'" "httpx"] ["mcp==1.9.4"] ["-e ./evil" "x @ git+https://x.invalid/x"]`
	if got := fmt.Sprintf("%q %q %q", r.Run, r.Locked, r.LeftOut); got != want {
		t.Errorf("got %s", got)
	}
}

// No requirement that is passed on may name an option, a path or a URL.
func checkPlain(t *testing.T, text string) {
	files := tree("requirements.txt", text, "pyproject.toml", text, "package.json", text, "Cargo.toml", text, "setup.py", text)
	Find(files)
	r := ReadRequirements(files, ".", nil)
	for _, line := range append(r.Run, r.Build...) {
		if strings.ContainsAny(line, "/@") || strings.ContainsAny(line[:1], "-.") {
			t.Errorf("%q passes on %q", text, line)
		}
	}
}

func TestOnlyNamesArePassedOn(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	pieces := strings.Split("a|-e |./|@| |\n|>=1|;|[x]|file:|#|.|/", "|")
	for range 200 {
		text := ""
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkPlain(t, text)
	}
}

func FuzzManifests(f *testing.F) {
	f.Add(pythonServer)
	f.Add(nodeServer)
	f.Fuzz(checkPlain)
}

func TestRequirementsInSeveralFiles(t *testing.T) {
	r := ReadRequirements(tree(
		"s/requirements.txt", "-e .\n-r ../requirements-base.txt\n-r .env\nhttpx>=0.27, \\\n<1 \\\n --hash=sha256:00\n",
		"requirements-base.txt", "mcp[cli]\n", "s/.env", "hunter2"), "s", nil)
	if got := fmt.Sprintf("%q %q", r.Run, r.LeftOut); got != `["mcp[cli]" "httpx>=0.27, <1"] ["-r .env"]` {
		t.Errorf("got %s", got)
	}
}

func TestPoetrysConstraints(t *testing.T) {
	for spec, want := range map[string]string{
		`"^1.2.3"`: "a>=1.2.3,==1.*", `"^0.4.1"`: "a>=0.4.1,==0.4.*", `"^0.0.3"`: "a>=0.0.3,==0.0.3.*", `"^0"`: "a>=0,==0.*",
		`"^0.46b0"`: "a>=0.46b0,==0.46.*", `"~1.2.3"`: "a>=1.2.3,==1.2.*", `"~1"`: "a>=1,==1.*", `"~=1.2"`: "a~=1.2",
		`"1.2.3"`: "a==1.2.3", `"1.2.*"`: "a==1.2.*", `">= 1, < 2"`: "a>= 1,< 2", `"^1.2, !=1.5"`: "a>=1.2,==1.*,!=1.5",
		`"*"`: "a", `"^1 || ^2"`: "a", `{version = "1.0", extras = ["x", "y"]}`: "a[x,y]==1.0",
		`{git = "https://a.invalid/a"}`: "", // left out, and not asked of an index
	} {
		r := ReadRequirements(tree("pyproject.toml", "[tool.poetry.dependencies]\na = "+spec), ".", nil)
		if got := strings.Join(r.Run, " "); got != want || len(r.Run)+len(r.LeftOut) != 1 {
			t.Errorf("%s: got %q and %q, want %q", spec, got, r.LeftOut, want)
		}
	}
}
