package e2e

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"belljar/internal/base/fileio"
	"belljar/internal/testkit"
)

// teammate is a user with a project, settings and a download cache of their own.
type teammate struct {
	t    *testing.T
	home string
	env  []string
}

func newTeammate(t *testing.T, files map[string]string, env ...string) teammate {
	home := folderOf(t, files)
	if err := os.MkdirAll(filepath.Join(home, "project"), 0o700); err != nil {
		t.Fatal(err)
	}
	return teammate{t, home, env}
}

func (m teammate) path(name string) string { return filepath.Join(m.home, name) }

func (m teammate) command(args ...string) *exec.Cmd {
	cmd := command(m.t, m.path("project"), args...)
	cmd.Env = append(append(cmd.Env, "BELLJAR_CACHE_DIR="+m.path("cache"), "npm_config_userconfig="+m.path("npmrc"),
		"XDG_CONFIG_HOME="+m.path("config")), m.env...)
	return cmd
}

func (m teammate) belljar(args ...string) result { return finish(m.t, m.command(args...)) }

// pin pins a command in the project's lock file, and returns that file's text.
func (m teammate) pin(argv ...string) string {
	m.t.Helper()
	if r := m.belljar(append([]string{"pin", "--no-probe", "--"}, argv...)...); r.code == 2 {
		m.t.Fatalf("not pinned: %s%s", r.stdout, r.stderr)
	}
	return readText(m.t, m.path("project/belljar.lock"))
}

// run starts a command with no input, and returns all that it and belljar say.
func (m teammate) run(argv ...string) string {
	r := m.belljar(append([]string{"run", "--"}, argv...)...)
	return r.stdout + r.stderr
}

func (m teammate) scan(args ...string) server {
	return m.belljar(append([]string{"scan", "--format", "json", "--no-probe"}, args...)...).servers(m.t)[0]
}

func library(name, version, fields string) map[string]string {
	return map[string]string{
		"package.json": fmt.Sprintf(`{"name": %q, "version": %q%s}`, name, version, fields),
		"index.js":     fmt.Sprintf("module.exports = '%s %s';", name, version),
	}
}

// notesServer says on stderr what it has loaded.
func notesServer(t *testing.T, version, fields, loaded string) map[string]string {
	files := docsServer(t, "console.error('loaded', "+loaded+");")
	files["package.json"] = fmt.Sprintf(`{"name": "notes", "version": %q, "bin": "server.js"%s}`, version, fields)
	return files
}

// notesTree has two versions of one package, an alias, and packages for some platforms. The server is last.
func notesTree(t *testing.T) []map[string]string {
	return []map[string]string{
		library("leaf", "1.0.0", ""), library("leaf", "2.0.0", ""),
		library("helper", "1.0.0", `, "dependencies": {"leaf": "^1.0.0"}`),
		library("for-linux", "1.0.0", `, "os": ["linux"]`), library("for-mac", "1.0.0", `, "os": ["darwin"]`),
		notesServer(t, "1.0.0", `, "dependencies": {"helper": "^1.0.0", "leaf": "^2.0.0", "other": "npm:helper@1.0.0"},
			"optionalDependencies": {"for-linux": "1.0.0", "for-mac": "1.0.0"}`,
			`['helper', 'leaf', 'helper/node_modules/leaf', 'other', 'for-linux'].map(name => require(name)).join()`),
	}
}

func publishNotes(t *testing.T, r *testkit.NPMRegistry) {
	for _, files := range notesTree(t) {
		r.Publish(t, files)
	}
}

const notesLoaded = "loaded helper 1.0.0,leaf 2.0.0,leaf 1.0.0,helper 1.0.0,for-linux 1.0.0"

func publishNewer(t *testing.T, r *testkit.NPMRegistry) {
	r.Publish(t, library("leaf", "1.0.1", ""))
	r.Publish(t, library("leaf", "2.0.1", ""))
	r.Publish(t, library("helper", "1.0.1", `, "dependencies": {"leaf": "^1.0.0"}`))
}

func TestAPinnedNPMTreeIsRestoredFromAnyMirrorOrNothingStarts(t *testing.T) {
	t.Parallel()
	origin, mirror := testkit.NewNPMRegistry(t), testkit.NewNPMRegistry(t)
	publishNotes(t, origin)
	author := newTeammate(t, map[string]string{"npmrc": "registry=" + origin.URL})
	pinned := author.pin("npx", "-y", "notes")
	if !strings.Contains(pinned, "node_modules/for-mac") || strings.Contains(pinned, "127.0.0.1") || strings.Contains(pinned, author.home) {
		t.Errorf("the lock file lacks another platform's package, or names this machine:\n%s", pinned)
	}
	publishNotes(t, mirror)
	publishNewer(t, mirror)
	elsewhere := func() string {
		return newTeammate(t, map[string]string{"npmrc": "registry=" + mirror.URL, "project/belljar.lock": pinned}).run("npx", "-y", "notes")
	}
	if said := elsewhere(); !strings.Contains(said, notesLoaded) {
		t.Errorf("from a mirror: %s", said)
	}
	// npm itself passes over an optional package whose digest is wrong.
	mirror.Publish(t, library("for-linux", "1.0.0", `, "os": ["linux"], "changed": true`))
	if said := elsewhere(); !strings.Contains(said, "left out for-linux") || strings.Contains(said, "Cannot find module") {
		t.Errorf("with a changed package: %s", said)
	}
}

// releasedLock returns a lock file that the first release wrote, with the digest that its package
// has today: the bytes of a compressed archive depend on the version of Go.
func releasedLock(t *testing.T, name string, archive []byte) string {
	digest := fmt.Sprintf(`"sha256:%x"`, sha256.Sum256(archive))
	return regexp.MustCompile(`"sha256:[0-9a-f]{64}"`).ReplaceAllString(readText(t, "testdata", name), digest)
}

func TestAPinOfTheFirstReleaseStillHoldsItsDependencies(t *testing.T) {
	t.Parallel()
	registry := testkit.NewNPMRegistry(t)
	publishNotes(t, registry)
	publishNewer(t, registry)
	tree := notesTree(t)
	old := releasedLock(t, "released-npm.lock", testkit.Tarball("package", tree[len(tree)-1]))
	for i, id := range []string{"leaf@1.0.0", "leaf@2.0.0", "helper@1.0.0", "for-linux@1.0.0"} {
		sum := sha512.Sum512(testkit.Tarball("package", tree[i]))
		old = regexp.MustCompile(id+` [^"]+`).ReplaceAllString(old, id+" sha512-"+base64.StdEncoding.EncodeToString(sum[:]))
	}
	m := newTeammate(t, map[string]string{"npmrc": "registry=" + registry.URL, "project/belljar.lock": old})
	if said := m.run("npx", "-y", "notes"); !strings.Contains(said, notesLoaded) {
		t.Errorf("got %s", said)
	}
	if upgraded := m.pin("npx", "-y", "notes"); !strings.Contains(upgraded, `"tree"`) || strings.Count(upgraded, `"target"`) != 1 {
		t.Errorf("pinned again:\n%s", upgraded)
	}
}

func TestNPMChoosesUnderTheSettingsOfTheUserTheProjectAndTheEntry(t *testing.T) {
	t.Parallel()
	own, private := testkit.NewNPMRegistry(t), testkit.NewNPMRegistry(t)
	own.Publish(t, notesServer(t, "1.0.0", "", "1"))
	own.PublishAt(t, time.Now(), notesServer(t, "1.1.0", "", "1"))
	private.Publish(t, notesServer(t, "0.5.0", "", "1"))
	setting, week, none := "min-release-age", "7", "0"
	known, _ := exec.Command(testkit.Need(t, "npm"), "config", "list", "--long").Output()
	if !strings.Contains(string(known), setting) { // an npm before 11 takes only a date
		day := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
		setting, week, none = "before", day(-7), day(2)
	}
	m := newTeammate(t, map[string]string{"npmrc": "registry=" + own.URL + "\n" + setting + "=" + week})
	for want, args := range map[string][]string{
		"1.0.0": {"--", "npx", "alias@npm:notes"},
		"1.1.0": {"--", "npx", "--" + setting, none, "notes"},
		"0.5.0": {"--env", "NPM_CONFIG_REGISTRY=" + private.URL, "npx:notes"},
	} {
		if s := m.scan(append([]string{"--static"}, args...)...); s.Version != want {
			t.Errorf("%v: got %q: %s", args, s.Version, s.Error)
		}
	}
}

func TestAProjectsRegistryGetsNoSecretOfTheUsers(t *testing.T) {
	t.Parallel()
	registry := testkit.NewNPMRegistry(t)
	var leaked atomic.Bool
	registry.Before = func(r *http.Request) { leaked.CompareAndSwap(false, strings.Contains(fmt.Sprint(r.Header), "hunter2")) }
	registry.Publish(t, notesServer(t, "1.0.0", "", "1"))
	m := newTeammate(t, map[string]string{
		"project/.npmrc": "registry=" + registry.URL + "\n" + strings.TrimPrefix(registry.URL, "http:") + "/:_authToken=${NPM_TOKEN}",
	}, "NPM_TOKEN=hunter2")
	if pinned := m.pin("npx", "notes"); leaked.Load() || !strings.Contains(pinned, `"registry": "127.0.0.1:`) {
		t.Errorf("leaked: %v\n%s", leaked.Load(), pinned)
	}
}

func TestAnNPMPackageThatCrashesIsPinnedWithTheDependenciesOfItsDay(t *testing.T) {
	t.Parallel()
	registry := testkit.NewNPMRegistry(t)
	old := library("helper", "1.0.0", `, "scripts": {"install": "cp made.js part.js"}`)
	old["made.js"] = "module.exports = 'the old part';"
	registry.Publish(t, old)
	registry.Publish(t, notesServer(t, "1.0.0", `, "dependencies": {"helper": "*"}`, "require('helper/part.js')"))
	registry.PublishAt(t, time.Now(), library("helper", "2.0.0", `, "exports": "./index.js"`))
	m := newTeammate(t, map[string]string{"npmrc": "registry=" + registry.URL})
	m.pin("npx", "notes")
	if said := m.run("npx", "notes"); !strings.Contains(said, "loaded the old part") {
		t.Errorf("got %s", said)
	}
}

func TestAPackageThatNeedsANewerNodeGetsAnInstalledOne(t *testing.T) {
	t.Parallel()
	registry := testkit.NewNPMRegistry(t)
	registry.Publish(t, notesServer(t, "1.0.0", `, "engines": {"node": ">=98"}`, "process.env.IS_NEW || process.exit(1)"))
	m := newTeammate(t, map[string]string{"npmrc": "registry=" + registry.URL})
	m.env = []string{"NVM_DIR=" + m.path("nvm")}
	if s := m.scan("npx:notes@1.0.0"); !strings.Contains(s.Error, "It asks for Node >=98, and yours is ") {
		t.Errorf("with no such Node: %s", s.Error)
	}
	for _, version := range []string{"97", "98", "99"} {
		node := m.path("nvm/versions/node/v" + version + "/bin/node")
		script := "#!/bin/sh\n[ $1 = --version ] && exec echo v" + version + `.0.0; IS_NEW=1 PATH=${PATH#*/v9?/bin:} exec node "$@"`
		if err := fileio.Write(node, []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if s := m.scan("npx:notes@1.0.0"); s.Status != "scanned" || !strings.Contains(fmt.Sprint(s.Coverage.Caveats), "Node 98.0.0") {
		t.Errorf("%s: %s %q", s.Status, s.Error, s.Coverage.Caveats)
	}
}

func TestAPackageAtAURLIsUnpinnedAndAScanWritesAnSBOM(t *testing.T) {
	t.Parallel()
	registry := testkit.NewNPMRegistry(t)
	publishNotes(t, registry)
	m := newTeammate(t, map[string]string{"npmrc": "registry=" + registry.URL, "project/mcp.json": `{"mcpServers": {
		"at-url": {"command": "npx", "args": ["-y", "https://files.invalid/notes.tgz"]}, "notes": {"command": "npx", "args": ["notes@1.0.0"]}}}`})
	if s := m.scan("--from", "mcp.json", "--sbom", "bom.json"); !s.has("config.unpinned", "low") {
		t.Errorf("%s: %+v", s.Name, s.Findings)
	}
	var bom struct {
		Components []struct{ Purl, Scope string }
	}
	err := json.Unmarshal([]byte(readText(t, m.path("project/bom.json"))), &bom)
	if got := fmt.Sprint(bom.Components); err != nil || len(bom.Components) != 5 || !strings.Contains(got, "{pkg:npm/for-mac@1.0.0 optional}") {
		t.Errorf("got %s, %v", got, err)
	}
}
