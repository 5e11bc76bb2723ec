package scan

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"belljar/internal/acquire"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/report"
	"belljar/internal/target"
	"belljar/internal/testkit"
)

const (
	firstToken  = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"
	secondToken = "ghp_zyxwvutsrqponmlkjihgfedcba9876543210"
)

func testStore(t *testing.T) *Store {
	return &Store{filepath.Join(t.TempDir(), "runs"), "a build", time.Now(), maxStoredRuns}
}

func noEarlierRun(evidence.Basis) *evidence.Evidence { return nil }

func readsKey(p *fakeProcess) {
	p.spec.Emit(evidence.Event{Kind: evidence.EventDecoy, Path: p.getenv("HOME") + "/.ssh/id_rsa"})
}

func TestAnUnchangedServerIsJudgedTheSameWithoutARun(t *testing.T) {
	t.Parallel()
	store, server := testStore(t), script(t, "let a = 1", map[string]string{"GITHUB_TOKEN": firstToken})
	first := require(t, (&fakeWall{tools: oneTool(), onStart: readsKey}).collect(t.Context(), server, Options{Reuse: store.Find}), evidence.Scanned)
	store.Keep([]*evidence.Evidence{first})

	wall := &fakeWall{}
	server.Env["GITHUB_TOKEN"] = secondToken
	second := require(t, wall.collect(t.Context(), server, Options{Reuse: store.Find}), evidence.Scanned)
	if first.Reused || !second.Reused || len(wall.specs) > 0 {
		t.Fatalf("reused: %t, then %t with %d starts", first.Reused, second.Reused, len(wall.specs))
	}
	was, is := report.ServerOf(judge.Assess(first), report.Options{}), report.ServerOf(judge.Assess(second), report.Options{})
	if is.ReusedFrom != first.Day || is.Worst() != evidence.Critical {
		t.Errorf("reused from %q; the worst finding is %q", is.ReusedFrom, is.Worst())
	}
	if is.ReusedFrom, is.Detail.Reused = "", false; !reflect.DeepEqual(was, is) {
		t.Errorf("the reports differ:\n%+v\n%+v", was, is)
	}

	file := store.file(*first.Basis)
	packed, _ := os.ReadFile(file)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(unpacker); bytes.Contains(text, []byte(firstToken)) || bytes.Contains(text, []byte(ambientSecret)) {
		t.Error("the stored run holds a secret")
	}
	for _, path := range []string{file, store.dir} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
}

// situation is all that goes into a basis.
type situation struct {
	server target.Target
	opts   Options
	wall   string
}

func (s situation) basis(t *testing.T) *evidence.Basis {
	t.Helper()
	plan, err := acquire.Prepare(t.Context(), s.server, acquire.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	s.opts.Reuse = noEarlierRun
	return serverBasis(s.server, plan, s.wall, s.opts)
}

func (s situation) write(t *testing.T, name, text string) {
	file := filepath.Join(s.server.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, file, text)
}

func TestWhatCountsAsAChange(t *testing.T) {
	const dependency = "node_modules/helper/index.js"
	for name, c := range map[string]struct {
		counts bool
		change func(*testing.T, *situation)
	}{
		"its code":    {true, func(t *testing.T, s *situation) { s.write(t, "server.js", "let a = 2") }},
		"a data file": {true, func(t *testing.T, s *situation) { s.write(t, "prompts/new.txt", "") }},
		"a dependency, with its size and time kept": {true, func(t *testing.T, s *situation) {
			file := filepath.Join(s.server.Dir, dependency)
			info, _ := os.Stat(file)
			// The kernel's clock for files moves in steps.
			for now := info; now.ModTime().Equal(info.ModTime()); now, _ = os.Stat(file) {
				s.write(t, dependency, "let b = 2")
			}
			if err := os.Chtimes(file, info.ModTime(), info.ModTime()); err != nil {
				t.Fatal(err)
			}
		}},
		"an argument":        {true, func(_ *testing.T, s *situation) { s.server.Args = append(s.server.Args, "--write") }},
		"a variable's value": {true, func(_ *testing.T, s *situation) { s.server.Env["MODE"] = "full" }},
		"a further secret":   {true, func(_ *testing.T, s *situation) { s.server.Env["OTHER_TOKEN"] = secondToken }},
		"a secret's issuer":  {true, func(_ *testing.T, s *situation) { s.server.Env["API_TOKEN"] = "glpat-0123456789abcdefghij" }},
		"a named folder that is now a file": {true, func(t *testing.T, s *situation) {
			write(t, s.server.Env["NOTES"], "")
		}},
		"a further agent": {true, func(_ *testing.T, s *situation) { s.server.Entries = []evidence.Entry{{Agent: "Cursor"}} }},
		"the wall":        {true, func(_ *testing.T, s *situation) { s.wall = "landlock" }},
		"--no-probe":      {true, func(_ *testing.T, s *situation) { s.opts.NoProbe = true }},
		"--timeout":       {true, func(_ *testing.T, s *situation) { s.opts.Timeout = time.Hour }},

		"--offline":       {false, func(_ *testing.T, s *situation) { s.opts.Offline = true }},
		"a renewed token": {false, func(_ *testing.T, s *situation) { s.server.Env["API_TOKEN"] = secondToken }},
		"a saved report":  {false, func(t *testing.T, s *situation) { s.write(t, ".belljar/report.json", "{}") }},
	} {
		t.Run(name, func(t *testing.T) {
			env := map[string]string{"API_TOKEN": firstToken, "MODE": "plain", "NOTES": filepath.Join(t.TempDir(), "notes")}
			s := situation{server: script(t, "let a = 1", env), wall: "native"}
			s.write(t, dependency, "let b = 1")
			before := s.basis(t)
			c.change(t, &s)
			store := testStore(t)
			if changed := store.file(*before) != store.file(*s.basis(t)); changed != c.counts {
				t.Errorf("changed: %t", changed)
			}
		})
	}
}

func TestInAWorkshopOnlyContentsCount(t *testing.T) {
	s := situation{server: script(t, "", nil), opts: Options{inWorkshop: true}}
	with := func(data string) string {
		_ = os.Remove(filepath.Join(s.server.Dir, "data.txt"))
		s.write(t, "data.txt", data)
		return s.basis(t).Code
	}
	if first, copied, changed := with("one"), with("one"), with("two"); first != copied || first == changed {
		t.Errorf("first %s, copied %s, changed %s", first, copied, changed)
	}
}

func TestWhatHasNoBasis(t *testing.T) {
	dir := t.TempDir()
	python, err := toolchain.Unshim(testkit.Need(t, "python3"))
	if err != nil {
		t.Fatal(err)
	}
	s := situation{server: target.Target{Dir: dir}}
	s.write(t, "server.js", "")
	s.write(t, "server.py", "")
	s.write(t, "start.sh", "#!/bin/sh\nfor s in *.js; do node $s; done\n")
	for name, settings := range map[string]string{"own": "false", "shared": "true"} {
		s.write(t, name+"/pyvenv.cfg", "include-system-site-packages = "+settings+"\n")
		s.write(t, name+"/bin/activate", "")
		if err := os.Symlink(python, filepath.Join(dir, name, "bin", "python")); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct {
		command []string
		opts    Options
		has     bool
	}{
		"Node":                  {command: []string{"node", "server.js"}, has: true},
		"a virtual environment": {command: []string{"own/bin/python", "server.py"}, has: true},
		"the system's packages": {command: []string{"shared/bin/python", "server.py"}},
		"a wrapper script":      {command: []string{"sh", "start.sh"}},
		"code in the command":   {command: []string{"node", "-e", "require('server')"}},
		"the real network":      {command: []string{"node", "server.js"}, opts: Options{AllowNet: true}},
	} {
		if basis := (situation{server: target.FromCommand(c.command, nil, dir), opts: c.opts}).basis(t); basis != nil != c.has {
			t.Errorf("%s: got %v", name, basis)
		}
	}
}

// finishedRun returns the evidence of a run that ended as the function left it.
func finishedRun(ctx context.Context, code string, run func(*evidence.Evidence) bool) *evidence.Evidence {
	ev := &evidence.Evidence{Status: evidence.Scanned, Artifact: &evidence.Artifact{}, Day: time.Now().UTC().Format(time.DateOnly)}
	runOrReuse(ctx, ev, &evidence.Basis{Code: code, Machine: "here"}, Options{Reuse: noEarlierRun}, func() bool {
		ev.Launch, ev.Run, ev.Probe = &evidence.Launch{}, &evidence.Run{Watched: true}, &evidence.Probe{}
		return run(ev)
	})
	return ev
}

func endsWell(*evidence.Evidence) bool { return true }

func TestADisturbedRunIsNotKeptAndDisplacesTheOlderOne(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	check := func(name string, run func(*evidence.Evidence) bool) {
		store, whole := testStore(t), finishedRun(t.Context(), "code", endsWell)
		if store.Keep([]*evidence.Evidence{whole}); store.Find(*whole.Basis) == nil {
			t.Fatal("a whole run was not kept")
		}
		if store.Keep([]*evidence.Evidence{finishedRun(ctx, "code", run)}); store.Find(*whole.Basis) != nil {
			t.Errorf("%s: a run is still kept", name)
		}
	}
	check("failed", func(*evidence.Evidence) bool { return false })
	check("cut short", func(ev *evidence.Evidence) bool { ev.Probe.Cut = true; return true })
	check("unwatched", func(ev *evidence.Evidence) bool { ev.Run.Watched = false; return true })
	check("flooded", func(ev *evidence.Evidence) bool { ev.Run.Dropped = 1; return true })
	check("out of time", func(ev *evidence.Evidence) bool {
		ev.Caveats = []string{"no time (--timeout raises it)"}
		return true
	})
	check("interrupted", func(*evidence.Evidence) bool { interrupt(); return true })
}

func TestAStoredRunLapses(t *testing.T) {
	store, ev := testStore(t), finishedRun(t.Context(), "code", endsWell)
	store.now = time.Now()
	store.Keep([]*evidence.Evidence{ev})
	for days, stands := range map[int]bool{0: true, 5: true, 7: false, -2: false} {
		later := *store
		if later.now = store.now.AddDate(0, 0, days); later.Find(*ev.Basis) != nil != stands {
			t.Errorf("after %d days it stands: %t", days, !stands)
		}
	}
	other := *store
	if other.build = "another"; other.Find(*ev.Basis) != nil {
		t.Error("another build reuses it")
	}

	file := store.file(*ev.Basis)
	whole, _ := os.ReadFile(file)
	wrongSum := bytes.Clone(whole)
	wrongSum[len(whole)-8] ^= 1
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-1], wrongSum, []byte("{}")} {
		if write(t, file, string(damaged)); store.Find(*ev.Basis) != nil {
			t.Errorf("a damaged file of %d bytes was read", len(damaged))
		}
	}
}

func TestTheStoreKeepsTheNewestThatFit(t *testing.T) {
	store := testStore(t)
	var files []string
	for i, age := range []int{0, 1, 2, 8} {
		ev := finishedRun(t.Context(), string(rune('a'+i)), endsWell)
		store.Keep([]*evidence.Evidence{ev})
		files = append(files, store.file(*ev.Basis))
		if err := os.Chtimes(files[i], time.Time{}, store.now.AddDate(0, 0, -age)); err != nil {
			t.Fatal(err)
		}
	}
	check := func(want int) {
		t.Helper()
		store.Keep(nil)
		for i, file := range files {
			if _, err := os.Stat(file); err == nil != (i < want) {
				t.Errorf("with room for %d, run %d: %v", want, i, err)
			}
		}
	}
	check(3)
	info, _ := os.Stat(files[0])
	store.room = info.Size() * 5 / 2
	check(2)
}

func TestAReusedRunOfASkillHasWhatItLeft(t *testing.T) {
	earlier := finishedRun(t.Context(), "code", endsWell)
	earlier.Extension = &evidence.Extension{Left: []evidence.File{{Path: Home + "/.bashrc"}}}
	ev := &evidence.Evidence{Artifact: &evidence.Artifact{}, Extension: &evidence.Extension{}}
	recall := func(evidence.Basis) *evidence.Evidence { return earlier }
	runOrReuse(t.Context(), ev, &evidence.Basis{Code: "code"}, Options{Reuse: recall}, func() bool { return false })
	if !ev.Reused || len(ev.Extension.Left) != 1 {
		t.Errorf("reused: %t, with %+v", ev.Reused, ev.Extension)
	}
}
