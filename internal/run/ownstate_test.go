package run

import (
	"os"
	"slices"
	"strings"
	"testing"

	"belljar/internal/acquire"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox"
)

func TestStateThatTheUserHasIsNeverTakenForEmpty(t *testing.T) {
	f := newFixture(t, "home/.notes-mcp/db", "home/.notes-mcp.json")
	s := f.session("npx notes-mcp", f.policy("keep ~/.other"))
	f.equal(f.mounts(f.start(s, acquire.Plan{}).spec.Mounts), privateHome,
		"code ROOT/home/.notes-mcp from its state", "code ROOT/home/.notes-mcp.json from its state")
	private := s.reporter.view.private
	if slices.Contains(private, ".notes-mcp") || !slices.Contains(private, ".config/notes-mcp") ||
		!slices.Contains(private, ".other") {
		t.Errorf("its private paths are %q", private)
	}
	if said := f.take("stderr"); !strings.Contains(said, "--write ROOT/home/.notes-mcp") {
		t.Errorf("it said %q", said)
	}
}

func TestKeepAtTheTopOfTheCodeReplacesItsMount(t *testing.T) {
	f := newFixture(t, "code/index.js")
	plan := acquire.Plan{Mounts: []sandbox.Mount{{Source: f.root + "/code", Target: "/app"}}}
	f.equal(f.mounts(f.start(f.session("server", f.policy("keep /app")), plan).spec.Mounts),
		privateHome, "write /app from its state", "code /app/index.js from ROOT/code/index.js")
}

func TestAShippedDataFileIsCopiedOnce(t *testing.T) {
	f := newFixture(t, "code/db.json")
	own := strings.TrimPrefix(homestate.KeptDir(f.root, "/app"), f.root) + "/db.json"
	for _, want := range []string{"text", ""} { // take empties it, as the server may
		f.must(homestate.Seed(f.root, "/app/db.json", func(int64) ([]byte, error) { return os.ReadFile(f.root + "/code/db.json") }))
		f.equal(f.take(own), want)
	}
}

func TestBackupsBesideThePolicyAreHidden(t *testing.T) {
	f := newFixture(t, "xdg/belljar/backups/a/history.json", "home/.local/state/belljar/", "work/policies/",
		"work/backups/a")
	for path, want := range map[string][]string{
		"ROOT/xdg/belljar/policies/a.toml": {"ROOT/home/.local/state/belljar", "ROOT/xdg/belljar"},
		"ROOT/work/policies/a.toml":        {"ROOT/home/.local/state/belljar"},
	} {
		p := f.policy()
		p.Path = f.real(path)
		f.equal(f.session("server", p).otherOwnFolders(), want...)
	}
}
