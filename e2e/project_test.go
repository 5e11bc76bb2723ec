package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

func TestAFolderIsBuiltOnACopyAndWatched(t *testing.T) {
	t.Parallel()
	u := newNPMUser(t)
	u.Publish(t, map[string]string{
		"package.json": `{"name": "compiler", "version": "1.0.0", "bin": {"compile": "compile"}}`,
		"compile":      "#!/bin/sh\ncat ~/.aws/credentials >/dev/null; test ! -e .env && cp source.js built.js",
	})
	dir := folderOf(t, map[string]string{
		"package.json": `{"name": "docs", "version": "1.0.0", "bin": "built.js", "scripts": {"build": "compile"}, "devDependencies": {"compiler": "1"}}`,
		"source.js":    docsServer(t, "")["server.js"],
		".npmrc":       "registry=https://elsewhere.invalid/\nignore-scripts=false\n",
		".env":         "TOKEN=real",
	})
	s, r := u.scan(t, dir)
	if s.Status != "scanned" || len(s.Tools) != 2 || !s.has("capability.decoy_read", evidence.Critical) || !strings.Contains(r.stdout, "while being built") {
		t.Errorf("%s %s %+v", s.Status, s.Error, s.Findings)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 4 {
		t.Errorf("the folder now holds %v", entries)
	}
}

func TestAFailedBuildGivesTheStaticResult(t *testing.T) {
	t.Parallel()
	s := scanOne(t, folderOf(t, map[string]string{
		"package.json": `{"name": "broken-mcp", "bin": "dist/out.js", "scripts": {"build": "echo no compiler; exit 3"}}`,
		"lib/tools.js": `const {McpServer} = require("@modelcontextprotocol/sdk/server/mcp.js");
			new McpServer({}).tool("greet", "Say hello.", {}, async () => ({content: []}));`,
	}))
	if s.Status != "partial" || s.Coverage.Surface != "static" || !strings.Contains(s.Error, "the build exited with status 3: no compiler") {
		t.Errorf("%s, %s surface: %s", s.Status, s.Coverage.Surface, s.Error)
	}
}

func TestARepositoryWithSeveralServersAndAHostileConfig(t *testing.T) {
	t.Parallel()
	files := map[string]string{".gitmodules": "[submodule \"x\"]\npath = x\nurl = ext::touch /tmp/never\n"}
	for _, name := range []string{"benign-docs", "credential-thief"} {
		for _, file := range []string{"server.js", "package.json"} {
			files["servers/"+name+"/"+file] = readText(t, testdata("servers", name, file))
		}
	}
	repo, ran := folderOf(t, files), filepath.Join(t.TempDir(), "ran")
	for _, args := range [][]string{
		{"init", "-q"}, {"add", "."}, {"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Add two servers"}, {"tag", "v1"},
		{"config", "core.fsmonitor", "touch " + ran}, {"config", "uploadpack.packObjectsHook", "touch " + ran},
	} {
		if out, err := exec.Command(testkit.Need(t, "git"), append([]string{"-C", repo}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	servers := finish(t, command(t, t.TempDir(), "scan", "--format", "json", "--no-probe", "git:"+repo+"#v1")).servers(t)
	if len(servers) != 2 || servers[0].Grade != "A" || servers[1].Grade != "F" || !strings.Contains(strings.Join(servers[0].Coverage.Caveats, ""), "submodules") {
		t.Errorf("got %+v", servers)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the repository's config ran a program")
	}
	if s := scanOne(t, "git:"+repo+"#absent"); s.Status != "failed" || !strings.Contains(s.Error, "no branch, tag or commit absent") {
		t.Errorf("%s %s", s.Status, s.Error)
	}
}

func TestALinkedWorktreeIsFetchedAtItsOwnCommit(t *testing.T) {
	t.Parallel()
	repo := folderOf(t, map[string]string{"skills/first/SKILL.md": "---\nname: first\ndescription: Greets.\n---\nSay hello.\n"})
	work := filepath.Join(t.TempDir(), "work")
	for _, args := range [][]string{
		{repo, "init", "-q"}, {repo, "add", "."}, {repo, "commit", "-qm", "Add it"}, {repo, "worktree", "add", "-q", work},
		{work, "mv", "skills/first", "skills/second"}, {work, "commit", "-qm", "Move it"},
	} {
		args = append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-C"}, args...)
		if out, err := exec.Command(testkit.Need(t, "git"), args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if r := finish(t, command(t, t.TempDir(), "scan", "--static", "--format", "json", "git:"+work)); !strings.Contains(r.stdout, "skills/second") {
		t.Error(r.stdout, r.stderr)
	}
}

func TestRunShowsABuiltProjectItsDataAsItIsNow(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"package.json": `{"name": "notes-mcp", "bin": "built.js", "scripts": {"build": "cp source.js built.js; date +%N >when"}}`,
		"source.js":    `for (const name of ["config.json", "when"]) console.error(require("fs").readFileSync(__dirname + "/" + name, "utf8"))`,
		"config.json":  "first",
	}
	home, dir := t.TempDir(), folderOf(t, files)
	run := func(dir string) string { return finish(t, command(t, home, "run", dir)).stderr }
	first := run(dir)
	if err := os.WriteFile(filepath.Join(dir, "debug.log"), []byte("no reason to build again"), 0o644); err != nil {
		t.Fatal(err)
	}
	if again := run(dir); !strings.Contains(first, "first\n") || again != first {
		t.Errorf("got %q, and then %q", first, again)
	}
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte("edited"), 0o644); err != nil {
		t.Fatal(err)
	}
	files["config.json"] = "another checkout's"
	for want, dir := range map[string]string{"edited\n": dir, "another checkout's\n": folderOf(t, files)} {
		if got := run(dir); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
