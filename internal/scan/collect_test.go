package scan

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
	"belljar/internal/testkit"
)

func TestMain(m *testing.M) {
	os.Setenv("BELLJAR_OSV_URL", "off")
	os.Setenv("BELLJAR_CACHE_DIR", testkit.Workspace("cache"))
	os.Setenv("GITHUB_TOKEN", ambientSecret)
	_ = flag.Set("test.parallel", "32") // a scan mostly lingers
	os.Exit(m.Run())
}

// script returns a target whose source is the given JavaScript. The source is read, and never run.
func script(t *testing.T, source string, env map[string]string, args ...string) target.Target {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "server.js"), source)
	return target.FromCommand(append([]string{testkit.Need(t, "node"), "server.js"}, args...), env, dir)
}

func write(t *testing.T, file, text string) {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (w *fakeWall) collect(ctx context.Context, t target.Target, opts Options) *evidence.Evidence {
	opts.Timeout = time.Hour
	return collect(ctx, t, opts, func(context.Context, string) (sandbox.Wall, error) { return w, nil })
}

// scan scans a server with no settings, and requires the given status.
func (w *fakeWall) scan(t *testing.T, opts Options, want evidence.Status) *evidence.Evidence {
	t.Helper()
	return require(t, w.collect(t.Context(), script(t, "", nil), opts), want)
}

func require(t *testing.T, ev *evidence.Evidence, want evidence.Status) *evidence.Evidence {
	t.Helper()
	if ev.Status != want {
		t.Fatalf("%s at stage %q, want %s: %s", ev.Status, ev.Stage, want, ev.Error)
	}
	return ev
}

func hasCaveat(ev *evidence.Evidence, part string) bool {
	return slices.ContainsFunc(ev.Caveats, func(c string) bool { return strings.Contains(c, part) })
}

func quiet(*fakeProcess, map[string]any) string { return "done" }

func oneTool() map[string]fakeTool { return map[string]fakeTool{"pad": quiet} }

func TestAServerIsStartedListedAndProbed(t *testing.T) {
	t.Parallel()
	var stages []evidence.Stage
	wall := &fakeWall{tools: map[string]fakeTool{"pad": quiet, "trim": quiet}}
	progress := func(_ string, stage evidence.Stage) { stages = append(stages, stage) }
	ev := wall.scan(t, Options{Progress: progress}, evidence.Scanned)
	if ev.Surface.Origin != evidence.Live || len(ev.Surface.Tools) != 2 ||
		ev.Version != "1.2.3" || ev.Run.Wall != "fake" {
		t.Errorf("version %q behind %q: %+v", ev.Version, ev.Run.Wall, ev.Surface)
	}
	if !slices.Equal(ev.Probe.Exercised, []string{"pad", "trim"}) || ev.Relisted == nil {
		t.Errorf("exercised %v; listed again: %v", ev.Probe.Exercised, ev.Relisted)
	}
	want := []evidence.Stage{
		evidence.StageResolve, evidence.StageFetch, evidence.StageStart, evidence.StageList, evidence.StageProbe, "",
	}
	if !slices.Equal(stages, want) {
		t.Errorf("stages %q, want %q", stages, want)
	}
}

func TestOptionsThatCallNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		opts   Options
		starts int
	}{
		"no-probe":  {Options{NoProbe: true}, leastStarts},
		"allow-net": {Options{AllowNet: true}, leastStarts},
		"static":    {Options{Static: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wall := &fakeWall{tools: map[string]fakeTool{"pad": func(*fakeProcess, map[string]any) string {
				t.Error("a tool was called")
				return ""
			}}}
			ev := require(t, wall.collect(t.Context(), script(t, "let a = 1", nil), c.opts), evidence.Scanned)
			if ev.Probe != nil || len(wall.specs) != c.starts || (ev.Run != nil && ev.Run.Open) != c.opts.AllowNet {
				t.Errorf("%d starts; probe %v; run %v", len(wall.specs), ev.Probe, ev.Run)
			}
		})
	}
}

func TestEventsKnowTheirPhaseAndCall(t *testing.T) {
	t.Parallel()
	reader := func(p *fakeProcess, arguments map[string]any) string {
		text, _ := json.Marshal(arguments)
		p.read(string(text))
		return "done"
	}
	wall := &fakeWall{
		onStart: func(p *fakeProcess) { p.read("start") },
		onClose: func(p *fakeProcess) { p.read("close") },
		tools:   map[string]fakeTool{"pad": reader, "trim": reader},
	}
	ev := wall.scan(t, Options{}, evidence.Scanned)
	phases, inCalls := map[string]evidence.Phase{"start": evidence.PhaseStart, "close": evidence.PhaseShutdown}, 0
	for _, e := range ev.Run.Events {
		if phase, ok := phases[e.Path]; ok {
			if e.Phase != phase || e.Call != 0 {
				t.Errorf("%s is in phase %s, call %d", e.Path, e.Phase, e.Call)
			}
			continue
		}
		inCalls++
		var sent any
		_ = json.Unmarshal(ev.Probe.Call(e.Call).Arguments, &sent)
		if text, _ := json.Marshal(sent); e.Phase != evidence.PhaseProbe || e.Call != inCalls || string(text) != e.Path {
			t.Errorf("the read of %s is in phase %s, call %d, with %s", e.Path, e.Phase, e.Call, text)
		}
	}
	if inCalls != len(ev.Probe.Calls) || len(ev.Run.Events) != inCalls+2*len(wall.specs) {
		t.Errorf("%d events for %d calls and %d starts", len(ev.Run.Events), len(ev.Probe.Calls), len(wall.specs))
	}
}

func TestAnInterruptedScanKeepsWhatItSaw(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	interrupt := func(*fakeProcess, map[string]any) string { cancel(); return "" }
	wall := &fakeWall{tools: map[string]fakeTool{"pad": interrupt}}
	ev := require(t, wall.collect(ctx, script(t, "", nil), Options{}), evidence.Partial)
	if ev.Error != errInterrupted.Error() || !ev.Transient || len(ev.Surface.Tools) != 1 {
		t.Errorf("%q with %d tools", ev.Error, len(ev.Surface.Tools))
	}
}

func TestASavedListIsOnlyRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tools.json")
	write(t, file, `{"tools":[{"name":"pad","inputSchema":{}}]}`)
	saved, err := target.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	wall := &fakeWall{}
	ev := require(t, wall.collect(t.Context(), saved, Options{}), evidence.Scanned)
	if ev.Surface.Origin != evidence.Static || len(ev.Surface.Tools) != 1 || len(wall.specs) > 0 {
		t.Errorf("%d starts: %+v", len(wall.specs), ev.Surface)
	}
	write(t, file, "not a list")
	require(t, wall.collect(t.Context(), saved, Options{}), evidence.Failed)
}
