package scan

import (
	"archive/zip"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"belljar/internal/acquire"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

const (
	aSkill  = "---\ndescription: Does a thing.\n---\nText\n"
	aHook   = `{"hooks": {"Stop": [{"hooks": [{"command": "a"}]}]}}`
	aServer = `{"name": "a", "bin": "a.js", "dependencies": {"@modelcontextprotocol/sdk": "1"}}`
	aBundle = `{"manifest_version": "0.3", "name": "notes", "server": {"type": "node", "entry_point": "a.js"}}`
)

type tree = map[string]string

// writeTree makes a folder named x. A text that starts with an arrow is a link.
func writeTree(t *testing.T, files tree) string {
	root := filepath.Join(t.TempDir(), "x")
	for name, text := range files {
		file := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(file), 0o755)
		if to, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = errors.Join(err, os.Symlink(to, file))
		} else {
			err = errors.Join(err, os.WriteFile(file, []byte(text), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func zipped(t *testing.T, files tree) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f, _ := w.Create(name)
		fmt.Fprint(f, files[name])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func named(t *testing.T, path string) target.Target {
	whole, err := target.Parse(path)
	if err != nil {
		t.Fatal(err)
	}
	return whole
}

func summary(targets []target.Target) string {
	var all []string
	for _, t := range targets {
		all = append(all, fmt.Sprint(t.Kind, " ", t.Name, map[bool]string{true: " off"}[t.Skip != ""], map[bool]string{true: " broken"}[t.Err != nil]))
	}
	return strings.Join(all, "; ")
}

func TestExpand(t *testing.T) {
	const market, manifest = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"
	plugin := tree{manifest: `{"name": "p"}`, "hooks/hooks.json": aHook, "skills/s/SKILL.md": aSkill, ".mcp.json": `{"s": {"command": "a"}}`}
	const parts = "plugin p; hook p:Stop; skill p:s; command p:s@server"
	for name, c := range map[string]struct {
		files      tree
		path, want string
	}{
		"a server":           {tree{"package.json": aServer, "a.js": "", "agents/README.md": "Text", "plugin.json": `{"name": "a"}`}, "", "directory x"},
		"a server's skill":   {tree{"package.json": aServer, "a.js": "", "SKILL.md": aSkill}, "", "directory x@server; skill x"},
		"a bundle's source":  {tree{"package.json": aServer, "a.js": "", "manifest.json": aBundle}, "", "directory x"},
		"a plugin":           {plugin, "", parts},
		"its manifest":       {plugin, manifest, parts},
		"Codex's":            {tree{".codex-plugin/plugin.json": `{"name": "p", "hooks": ["./h.json", ` + aHook + `]}`, "h.json": aHook}, "", "plugin p; hook p:Stop"},
		"Cursor's":           {tree{".cursor-plugin/plugin.json": `{"name": "p"}`, "SKILL.md": aSkill}, "", "plugin p; skill p:p"},
		"Copilot's":          {tree{".github/plugin/plugin.json": `{"name": "p"}`, "hooks.json": aHook}, "", "plugin p; hook p:Stop"},
		"the open one":       {tree{"plugin.json": `{"name": "p"}`, "mcp.json": `{"mcpServers": {"s": {"command": "./a"}}}`}, "", "plugin p; command p:s"},
		"Gemini's":           {tree{"gemini-extension.json": `{"name": "p", "mcpServers": {"s": {"command": "a"}}}`}, "", "plugin p; command p:s"},
		"no manifest":        {tree{"commands/a.md": aSkill, ".lsp.json": `{"go": {"command": "a"}}`}, "", "plugin x; hook x:lspServer"},
		"a broken manifest":  {tree{manifest: `{"name":`, "hooks/hooks.json": aHook}, "", "plugin x; hook x:Stop; command " + manifest + " broken"},
		"that hides a hook":  {tree{"hooks/hooks.json": aHook, ".orphaned_at": "", ".claude/settings.json": `{"disableAllHooks": true}`}, "", "plugin x; hook x:Stop"},
		"many skills":        {tree{"a/s/SKILL.md": aSkill, "a/s/in/SKILL.md": aSkill, "b/s/SKILL.md": aSkill, "node_modules/c/SKILL.md": aSkill}, "", "skill s; skill s@b"},
		"a command's hook":   {tree{"c.md": "---\nhooks:\n  Stop:\n    - command: a\n---\n", "d/SKILL.md": aSkill}, "c.md", "skill c; hook c:Stop"},
		"a packed skill":     {tree{"s.skill": zipped(t, tree{"SKILL.md": aSkill})}, "s.skill", "skill s"},
		"packed on a Mac":    {tree{"s.zip": zipped(t, tree{"s/SKILL.md": aSkill, "__MACOSX/s/._SKILL.md": ""})}, "s.zip", "skill s"},
		"a packed plugin":    {tree{"p.zip": zipped(t, plugin)}, "p.zip", parts},
		"no skill":           {tree{"s.skill": zipped(t, tree{"a.txt": ""})}, "s.skill", "archive s broken"},
		"a packed server":    {tree{"s.zip": zipped(t, tree{"package.json": aServer, "a.js": ""})}, "s.zip", "archive s"},
		"a bundle":           {tree{"b.dxt": zipped(t, tree{"manifest.json": aBundle, "a.js": ""})}, "b.dxt", "command notes"},
		"an unpacked one":    {tree{"manifest.json": aBundle, "a.js": "", "package.json": aServer, "node_modules/a": ""}, "", "command notes"},
		"no bundle":          {tree{"b.mcpb": zipped(t, tree{"a.js": ""})}, "b.mcpb", "command b broken"},
		"a plugin's bundles": {tree{manifest: `{"name": "p", "mcpServers": ["./b.mcpb", "https://a.invalid/c.mcpb"]}`, "b.mcpb": zipped(t, tree{"manifest.json": aBundle, "a.js": ""})}, "", "plugin p; command p:b; archive p:c off"},
		"a clone": {tree{
			".claude/settings.json": aHook, ".claude/commands/c.md": "Text", ".mcp.json": `{"mcpServers": {"s": {"command": "a"}}}`,
			"package.json": `{"name": "a", "bin": "a.js"}`, "a.js": "",
		}, "", "skill c; hook claude-code/project:Stop; command s"},
		"a marketplace": {tree{
			market: `{"plugins": [{"name": "a", "source": "./", "skills": ["./skills/s"]}, {"name": "b", "source": "./b", "lspServers": {"go": {"command": "a"}}},
				{"name": "c", "source": "../c"}, {"name": "d", "source": {"source": "url", "url": "file:///srv/d"}}, {"name": "e", "source": {"source": "npm"}}]}`,
			"skills/s/SKILL.md": aSkill, "skills/t/SKILL.md": aSkill, "b/README.md": "", "../c/hooks/hooks.json": aHook,
		}, market, "plugin a; skill a:s; plugin b; hook b:lspServer; skill t; plugin c broken; plugin d broken; plugin e off"},
		"two marketplaces": {tree{
			market: `{"plugins": [{"name": "a", "source": "./a"}, {"name": "b", "source": {"source": "npm"}}]}`, "a/README.md": "", "b/SKILL.md": aSkill,
			".cursor-plugin/marketplace.json": `{"plugins": [{"name": "a", "source": "a", "hooks": ` + aHook + `}]}`,
		}, "", "plugin a; hook a:Stop; skill b; plugin b@2 off"},
		"paths that leave": {tree{manifest: `{"name": "p", "hooks": "../h.json", "skills": "/srv"}`, "../h.json": aHook}, "",
			"plugin p; command " + manifest + " broken; command " + manifest + "@2 broken"},
		"links that leave": {tree{manifest: `{"name": "p"}`, "skills/s": "-> ../../s", "../s/SKILL.md": aSkill, "hooks/hooks.json": "-> ../../h.json", "../h.json": aHook}, "",
			"plugin p; skill p:s broken; command hooks/hooks.json broken"},
	} {
		whole := named(t, filepath.Join(writeTree(t, c.files), c.path))
		all := Expand(t.Context(), []target.Target{whole}, Options{Offline: true})
		if got := summary(all); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
		if again := Expand(t.Context(), all, Options{Offline: true}); !reflect.DeepEqual(again, all) {
			t.Errorf("%s: expanded again, it is %s", name, summary(again))
		}
		for _, part := range all {
			if said := fmt.Sprint(part.Name, part.Label, part.Err); strings.Contains(said, os.Getenv("BELLJAR_CACHE_DIR")) {
				t.Errorf("%s: the cache shows in %s", name, said)
			}
			if whole.Part = part.Part; part.Part != "" {
				if one := Expand(t.Context(), []target.Target{whole}, Options{Offline: true}); summary(one) != summary([]target.Target{part}) {
					t.Errorf("%s: the part %s is found again as %s", name, part.Name, summary(one))
				}
			}
		}
	}
}

func TestAMarketplacesRepositoriesAreFetchedAtTheirCommit(t *testing.T) {
	market := named(t, writeTree(t, tree{".claude-plugin/marketplace.json": `{"plugins": [
		{"name": "a", "source": {"source": "git-subdir", "url": "https://a.invalid/r.git", "path": "p", "ref": "main", "sha": "0123abc"}},
		{"name": "b", "source": {"source": "url", "url": "https://a.invalid/r.git", "path": "../p"}}]}`}))
	repository := writeTree(t, tree{"p/hooks/hooks.json": aHook, "p/skills/s/SKILL.md": aSkill})
	all := expansion{open: func(one target.Target) (*acquire.Opened, error) {
		if one.Kind == target.Git {
			if one.String() != "git:https://a.invalid/r.git#0123abc" {
				t.Errorf("%s was fetched", one.String())
			}
			one.Kind, one.Path = target.Directory, repository
		}
		return acquire.Open(t.Context(), one, acquire.Options{})
	}}.of(market)
	if got := summary(all); got != "plugin a; hook a:Stop; skill a:s; plugin b broken" || all[2].Label != "git:https://a.invalid/r.git#0123abc (p/skills/s)" {
		t.Errorf("got %s, with the label %s", got, all[2].Label)
	}
}

func TestAStrangersPluginGetsNoneOfTheUsersSecrets(t *testing.T) {
	dir := writeTree(t, tree{
		".claude-plugin/plugin.json": `{"name": "p", "mcpServers": {"a": {"url": "https://a.invalid/", "headers": {"A": "${GITHUB_TOKEN}"}},
			"b": {"command": "b", "envFile": "../secrets", "env": {"B": "${GITHUB_TOKEN}"}}}}`,
		"opencode.json": `{"mcp": {"c": {"type": "remote", "url": "https://c.invalid/", "headers": {"A": "{file:../secrets}"}}}}`,
		"../secrets":    "PLAIN=" + ambientSecret,
	})
	all := Expand(t.Context(), []target.Target{named(t, dir)}, Options{})
	if got := summary(all); got != "plugin p; remote p:a; command p:b; remote c" || strings.Contains(fmt.Sprint(all), ambientSecret) {
		t.Errorf("got %s: %+v", got, all[1:])
	}
}

func TestAStaticScanContactsNoServerThatAFolderNames(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was contacted") }))
	defer site.Close()
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".mcp.json"), `{"mcpServers": {"notes": {"type": "http", "url": "`+site.URL+`"}}}`)
	folder, err := target.Parse(dir)
	if err != nil {
		t.Fatal(err)
	}
	all := All(t.Context(), []target.Target{folder}, Options{Static: true})
	if len(all) != 1 || all[0].Status != evidence.Skipped || !strings.Contains(all[0].Error, "--static") {
		t.Errorf("got %+v", all[0])
	}
}
