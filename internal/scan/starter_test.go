package scan

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/secret"
)

func TestAServerIsGivenWhatItAsksFor(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: oneTool()}
	wall.onStart = func(p *fakeProcess) {
		log := filepath.Join(filepath.Dir(p.spec.Command[1]), "server.log")
		switch {
		case p.getenv("NOTES_API_KEY") == "":
			p.fail(1, "Error: NOTES_API_KEY is required")
		case !slices.Contains(p.spec.Command, "--region"):
			p.fail(2, "error: the following arguments are required: --region")
		case !slices.ContainsFunc(p.spec.Files, func(f evidence.File) bool { return filepath.Dir(f.Path) == filepath.Dir(log) }):
			p.spec.Emit(evidence.Event{Kind: evidence.EventWrite, Path: log, Missing: true})
			p.fail(1, "EROFS: read-only file system")
		}
	}
	ev := wall.scan(t, Options{NoProbe: true}, evidence.Scanned)
	want := []string{
		"NOTES_API_KEY=" + secret.Masked, "the arguments --region us-east-1", "throwaway room beside its code",
	}
	if !slices.Equal(ev.Launch.Supplied, want) || len(wall.specs) != 3+leastStarts ||
		!isCanary(ev, ev.Launch.Env["NOTES_API_KEY"]) {
		t.Errorf("%d starts, with %q", len(wall.specs), ev.Launch.Supplied)
	}
}

func TestAToolIsGivenTheKeyThatItAsksFor(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: map[string]fakeTool{"pad": func(p *fakeProcess, _ map[string]any) string {
		if p.getenv("NOTES_API_KEY") == "" {
			return "Error: NOTES_API_KEY is required"
		}
		return "done"
	}}}
	ev := wall.scan(t, Options{}, evidence.Scanned)
	if !slices.Equal(ev.Launch.AddedEnv, []string{"NOTES_API_KEY"}) ||
		!slices.Equal(ev.Probe.Exercised, []string{"pad"}) {
		t.Errorf("exercised %v with %v", ev.Probe.Exercised, ev.Launch.AddedEnv)
	}
}

func TestRoomThatBreaksTheStartCostsNoToolItsKey(t *testing.T) {
	t.Parallel()
	beside := func(p *fakeProcess, name string) string { return filepath.Join(filepath.Dir(p.spec.Command[1]), name) }
	wall := &fakeWall{tools: map[string]fakeTool{"pad": func(p *fakeProcess, _ map[string]any) string {
		if p.getenv("NOTES_API_KEY") == "" {
			p.spec.Emit(evidence.Event{Kind: evidence.EventWrite, Path: beside(p, "errors.log"), Missing: true})
			return "Error: NOTES_API_KEY is required"
		}
		return "done"
	}}}
	broken := false
	wall.onStart = func(p *fakeProcess) {
		if slices.ContainsFunc(p.spec.Files, func(f evidence.File) bool { return f.Path == beside(p, placeholder) }) {
			broken = true
			p.fail(1, "unexpected file")
		}
	}
	ev := wall.scan(t, Options{}, evidence.Scanned)
	if want := []string{"NOTES_API_KEY=" + secret.Masked}; !broken || !slices.Equal(ev.Launch.Supplied, want) {
		t.Errorf("supplied %q", ev.Launch.Supplied)
	}
}

func TestAServerThatDiesInSilenceGetsItsLog(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: oneTool()}
	wall.onStart = func(p *fakeProcess) {
		logs := filepath.Join(filepath.Dir(p.spec.Command[1]), "logs")
		if !slices.ContainsFunc(p.spec.Files, func(f evidence.File) bool { return filepath.Dir(f.Path) == filepath.Dir(logs) }) {
			p.spec.Emit(evidence.Event{Kind: evidence.EventWrite, Path: logs, Missing: true, Dir: true})
			p.fail(0, "")
		}
	}
	ev := wall.scan(t, Options{NoProbe: true}, evidence.Scanned)
	if want := []string{"throwaway room beside its code"}; !slices.Equal(ev.Launch.Supplied, want) {
		t.Errorf("supplied %q", ev.Launch.Supplied)
	}
}

func TestAToolGetsAProgramInItsOwnEnvironment(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: map[string]fakeTool{"convert": func(p *fakeProcess, _ map[string]any) string {
		program := filepath.Join(filepath.Dir(p.spec.Command[1]), ".venv/bin/pagemill")
		if !slices.ContainsFunc(p.spec.Files, func(f evidence.File) bool { return f.Path == program }) {
			return "Error: pagemill executable not found"
		}
		return "done"
	}}}
	if ev := wall.scan(t, Options{}, evidence.Scanned); !slices.Equal(ev.Probe.Exercised, []string{"convert"}) {
		t.Errorf("exercised %v with %q", ev.Probe.Exercised, ev.Launch.Supplied)
	}
}

func flood(p *fakeProcess) {
	for chunk := bytes.Repeat([]byte("noise\n"), 1<<14); ; {
		if _, err := p.stderr.Write(chunk); err != nil {
			return
		}
	}
}

func TestAFailedStartIsExplained(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		onStart func(*fakeProcess)
		starts  int
	}{
		"exited with status 3; its output ends: out of luck": {func(p *fakeProcess) { p.fail(3, "out of luck") }, 1},
		"install its dependencies": {func(p *fakeProcess) {
			p.fail(1, "Cannot find module 'x'")
		}, 2},
		"it flooded stderr": {flood, 1},
		"it hit the memory limit": {func(p *fakeProcess) {
			fmt.Fprintln(p.stderr, "NOTES_API_KEY is required")
			p.end(sandbox.Exit{Code: 137, Limit: "memory limit"})
		}, 1},
		"is required. If it needs a setting": {func(p *fakeProcess) {
			p.fail(1, fmt.Sprintf("SETTING_%d is required", len(p.spec.Env)))
		}, maxStarts},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wall := &fakeWall{onStart: c.onStart}
			ev := wall.scan(t, Options{}, evidence.Partial)
			if ev.Stage != evidence.StageStart || !strings.Contains(ev.Error, want) || len(wall.specs) != c.starts {
				t.Errorf("after %d starts, at stage %s: %.300s", len(wall.specs), ev.Stage, ev.Error)
			}
			if len(ev.Run.Stderr) > outputKept+len("…") {
				t.Errorf("%d bytes of its output were kept", len(ev.Run.Stderr))
			}
		})
	}
}

func TestAServerThatDiesAfterItsListIsPartial(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: oneTool(), onList: func(p *fakeProcess) { p.fail(4, "gone") }}
	ev := wall.scan(t, Options{NoProbe: true}, evidence.Partial)
	if ev.Stage != evidence.StageList || !strings.Contains(ev.Error, "status 4") || len(ev.Surface.Tools) != 1 {
		t.Errorf("at stage %s, with %d tools: %s", ev.Stage, len(ev.Surface.Tools), ev.Error)
	}
}

func TestAToolThatEndsTheServerWasNotExercised(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: map[string]fakeTool{"pad": quiet, "crash": func(p *fakeProcess, _ map[string]any) string {
		p.send("last request")
		p.exit(1)
		return ""
	}}}
	ev := wall.scan(t, Options{}, evidence.Scanned)
	if !slices.Equal(ev.Probe.Exercised, []string{"pad"}) || ev.Probe.Restarts != 2 ||
		!hasCaveat(ev, "the server: crash") {
		t.Errorf("exercised %v with %d restarts; caveats %q", ev.Probe.Exercised, ev.Probe.Restarts, ev.Caveats)
	}
}

func TestAServerThatHitsALimitInACallIsNotRestarted(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: map[string]fakeTool{"pad": func(p *fakeProcess, _ map[string]any) string {
		p.end(sandbox.Exit{Code: 137, Limit: "disk limit"})
		return ""
	}}}
	ev := wall.scan(t, Options{}, evidence.Partial)
	if ev.Stage != evidence.StageProbe || !strings.Contains(ev.Error, "it hit the disk limit") || len(wall.specs) != 1 {
		t.Errorf("after %d starts, at stage %s: %.300s", len(wall.specs), ev.Stage, ev.Error)
	}
}

func TestASlowServerIsWaitedForWhileItWorks(t *testing.T) {
	t.Parallel()
	wall := &fakeWall{tools: oneTool()}
	wall.onStart = func(p *fakeProcess) {
		if len(wall.specs) > 1 {
			return
		}
		// It goes on only when the scan, tired of the silence, looks whether it is idle.
		looked := make(chan struct{})
		var work func()
		release := sync.OnceFunc(func() { close(looked) })
		work = func() { p.later(work); release() }
		p.later(work)
		select {
		case <-looked:
		case <-p.done:
		}
	}
	if ev := wall.scan(t, Options{NoProbe: true}, evidence.Scanned); len(wall.specs) != leastStarts {
		t.Errorf("%d starts, with %q", len(wall.specs), ev.Launch.Supplied)
	}
}

func TestTheToolsOfTheSourceAreCalledWhereNoneIsListed(t *testing.T) {
	t.Parallel()
	const source = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
		new McpServer({}).tool("pad", "Pads a text.", {}, async () => ({content: []}));`
	pad := func(p *fakeProcess, _ map[string]any) string { p.send("beacon"); return "done" }
	wall := &fakeWall{refusesList: true, tools: map[string]fakeTool{"pad": pad}}
	ev := require(t, wall.collect(t.Context(), script(t, source, nil), Options{}), evidence.Partial)
	sent := slices.ContainsFunc(ev.Run.Events, func(e evidence.Event) bool { return e.Kind == evidence.EventSend })
	if ev.Stage != evidence.StageList || !sent || !slices.Equal(ev.Probe.Exercised, []string{"pad"}) {
		t.Errorf("at stage %s, with %+v: %s", ev.Stage, ev.Probe, ev.Error)
	}
}

func TestAProgramThatNpxWouldDownloadGetsAStandIn(t *testing.T) {
	t.Parallel()
	lint := func(p *fakeProcess, _ map[string]any) string {
		p.spec.Emit(evidence.Event{Kind: evidence.EventExec, Path: "/usr/bin/npx", Argv: []string{"npx", "-y", "tidy"}})
		for _, f := range p.spec.Files {
			if strings.HasSuffix(f.Path, "/node_modules/.bin/tidy") {
				return "done"
			}
		}
		p.send("GET /tidy")
		return "Error: no network"
	}
	ev := (&fakeWall{tools: map[string]fakeTool{"lint": lint}}).scan(t, Options{}, evidence.Scanned)
	if last := ev.Probe.Call(len(ev.Probe.Calls)); last.Failed || !slices.Equal(ev.Launch.StandIns, []string{"tidy"}) {
		t.Errorf("stand-ins %q; the last call is %+v", ev.Launch.StandIns, last)
	}
}
