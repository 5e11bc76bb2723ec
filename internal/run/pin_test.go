package run

import (
	"strings"
	"testing"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/evidence"
)

func published(name, label string, ecosystem evidence.Ecosystem, pkg, version string) lock.Pin {
	return lock.Pin{Name: name, Target: label, Artifact: lock.Artifact{
		Ecosystem: ecosystem, Name: pkg, Version: version, Digest: "digest-" + version, Published: true,
	}}
}

func TestMatchPin(t *testing.T) {
	f := newFixture(t, "work/server.js", "work/other.js")
	file := &lock.File{Servers: []lock.Pin{
		0: published("first", "npx -y notes-mcp --a", evidence.NPM, "notes-mcp", "1.0.0"),
		1: published("second", "npx -y notes-mcp --a", evidence.NPM, "notes-mcp", "1.0.0"),
		2: published("third", "npx -y notes-mcp --b", evidence.NPM, "notes-mcp", "1.0.0"),
		3: published("python", "uvx notes-mcp", evidence.PyPI, "notes-mcp", "3.0"),
		4: {Name: "local", Target: "node server.js"},
		5: {Name: "older", Target: "node other.js --dbpass tulip"},
		6: {Name: "repeats", Target: "node other.js --login=me,****"},
		7: {Name: "inline", Target: "sh -c ****"},
	}}
	const none = -1
	for _, c := range []struct {
		name, command string
		want          int
	}{
		{"second", "npx -y notes-mcp --a", 1},
		{"first", "npx -y notes-mcp --b", 2}, // what it starts counts before its name
		{"third", "npx -y notes-mcp --c", 2},
		{"renamed", "npx -y notes-mcp@2.0.0", 0},
		{"renamed", "uvx notes-mcp --flag", 3}, // not npm's package of that name
		{"renamed", "uvx Notes_MCP", 3},
		{"first", "npx -y notes_mcp", none}, // to npm, that is another package
		{"first", "npx -y other-mcp", none},
		{"local", "npx -y other-mcp", none},
		{"renamed", "node server.js", 4},
		{"local", "node other.js", 4},
		{"first", "node other.js", none},
		{"other", "node other.js --dbpass tulip", 5}, // which is masked now, and was not then
		{"other", "node other.js --login=me,Tulip-Mania", 6},
		{"other", "node other.js --login=you", none},
		{"sh", "sh -c true", none},
	} {
		got := MatchPin(file, f.root+"/work", c.name, Command(strings.Fields(c.command), policy.Policy{}))
		if c.want == none && got != nil || c.want != none && got != &file.Servers[c.want] {
			t.Errorf("%s, %s: got %+v, want pin %d", c.name, c.command, got, c.want)
		}
	}
}

func TestAPolicyPinsTheCode(t *testing.T) {
	f := newFixture(t)
	p := policy.Policy{Name: "notes", Package: "notes-mcp", Release: "1.2.0", Digest: "d", Path: "/p/notes.toml"}
	const held = "1.2.0 d"
	for command, want := range map[string]string{
		"npx -y notes-mcp":        held,
		"npx -y notes-mcp@latest": held,
		"npx -y notes-mcp@v1.2.0": held,
		"uvx Notes_MCP==1.2.0":    held,
		"npx -y notes_mcp":        "the policy is for notes-mcp, not notes_mcp; write one with 'belljar policy'",
		"npx -y notes-mcp@1.3.0": "notes is pinned at 1.2.0, but the command names 1.3.0; " +
			"review that release with: belljar update /p/notes.toml",
	} {
		if s, err := f.try(command, Options{Policy: p}); err != nil {
			f.equal(err, want)
		} else {
			f.equal(s.target.Version+" "+s.digest, want)
		}
	}
}

func TestWhichLockFileCounts(t *testing.T) {
	f := newFixture(t, "p/")
	notes := func(version string) lock.Pin {
		return published("notes", "npx:notes-mcp", evidence.NPM, "notes-mcp", version)
	}
	other := published("other", "npx:other-mcp", evidence.NPM, "other-mcp", "9.0.0")
	for file, pins := range map[string][]lock.Pin{
		"work/belljar.lock": {notes("1.0.0"), other}, "p/notes.lock": {notes("2.0.0")}, "work/flag.lock": {notes("3.0.0")},
	} {
		f.must(lock.Write(f.root+"/"+file, pins...))
	}
	withLock := policy.Policy{Path: f.root + "/p/notes.toml", Lock: "notes.lock"}
	for _, c := range []struct {
		pkg  string
		opts Options
		want string
	}{
		{"notes-mcp", Options{}, "1.0.0 digest-1.0.0"},
		{"notes-mcp", Options{Policy: withLock}, "2.0.0 digest-2.0.0"},
		{"notes-mcp", Options{Policy: withLock, Lock: "flag.lock"}, "3.0.0 digest-3.0.0"},
		{"notes-mcp", Options{Policy: policy.Policy{Release: "4.0.0", Digest: "own"}}, "4.0.0 own"},
		{"unlisted", Options{}, " "},
		{"unlisted", Options{Lock: "belljar.lock"},
			"belljar.lock does not pin unlisted; add it with 'belljar pin --lock belljar.lock'"},
		{"unlisted", Options{Lock: "flag.lock"},
			"the policy is for notes-mcp, not unlisted; write one with 'belljar policy'"},
		{"other-mcp", Options{Policy: policy.Policy{Package: "notes-mcp"}},
			"the policy is for notes-mcp, not other-mcp; write one with 'belljar policy'"},
		{"notes-mcp", Options{Lock: "gone.lock"}, "there is no lock file gone.lock; pin the server again with: " +
			"belljar verify --lock gone.lock; belljar pin --lock gone.lock -- npx -y notes-mcp"},
	} {
		if s, err := f.try("npx -y "+c.pkg, c.opts); err != nil {
			f.equal(err, c.want)
		} else {
			f.equal(s.target.Version+" "+s.digest, c.want)
		}
	}
}

func TestADamagedLockFileStartsNothing(t *testing.T) {
	f := newFixture(t, "work/belljar.lock")
	if _, err := f.try("server", Options{}); err == nil || !strings.Contains(err.Error(), "belljar.lock") {
		t.Errorf("got %v", err)
	}
}

func TestAStaticPinChecksNoToolsAndSaysSo(t *testing.T) {
	f := newFixture(t)
	f.must(lock.Write(lock.DefaultFile, lock.Pin{Name: "server", Target: "server"}))
	if f.session("server", policy.Policy{}).rules.Any() {
		t.Error("there are rules for its tools")
	}
	f.equal(f.take("stderr"),
		"belljar: server was pinned without being started, so its tools are not checked; run 'belljar pin' without --static")
}
