package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"belljar/internal/testkit"
)

// stall marks the phase that a server has reached. It outlasts every wait here.
const stall = "sleep 300"

// promptly is far below the time limits that would otherwise end a stalled phase.
const promptly = 15 * time.Second

// stalledPhase is a way to hold a scan in one phase.
type stalledPhase struct {
	request string // the registry does not answer this path
	script  string // the dependency's install script
	prelude string // the server's first code
	build   string // the build script of a folder, which is scanned instead
	term    bool   // it is ended by SIGTERM, not by Ctrl-C
}

func stallOn(method string) string {
	return fmt.Sprintf("process.stdin.on('data', (line) => line.includes(%q) && cp.execSync(%q));", method, stall)
}

// publishDocs publishes the honest server as "docs", with one dependency.
func (u npmUser) publishDocs(t *testing.T, prelude, script, padding string) {
	scripts := "{}"
	if script != "" {
		scripts = fmt.Sprintf(`{"postinstall": %q}`, script)
	}
	u.Publish(t, map[string]string{"package.json": `{"name": "helper", "version": "1.0.0", "scripts": ` + scripts + `}`, "padding": padding})
	files := docsServer(t, prelude)
	files["package.json"] = `{"name": "docs", "version": "1.0.0", "bin": "server.js", "dependencies": {"helper": "1"}}`
	u.Publish(t, files)
}

func TestAScanThatIsEndedLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, phase := range map[string]stalledPhase{
		"download":       {request: "/docs/-/1.0.0.tgz"},
		"dependencies":   {request: "/helper", term: true},
		"build":          {build: stall, term: true},
		"install script": {script: stall},
		"start":          {prelude: fmt.Sprintf("cp.execSync(%q);", "trap '' INT TERM HUP; setsid "+stall)},
		"list":           {prelude: stallOn("tools/list"), term: true},
		"probe":          {prelude: stallOn("tools/call")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, tmp := newNPMUser(t), t.TempDir()
			u.publishDocs(t, phase.prelude, phase.script, "")
			var held atomic.Int32
			u.Before = func(r *http.Request) {
				if r.URL.Path == phase.request {
					held.Add(1)
					<-r.Context().Done()
					held.Add(-1)
				}
			}
			// The second scan must also clear away what the killed one could not.
			scratch := filepath.Join(u.dir, "cache", "v1", "scratch")
			if err := os.MkdirAll(scratch, 0o700); err != nil { // a download can stall before a scan has made it
				t.Fatal(err)
			}
			target, gentle := "npx:docs", map[bool]syscall.Signal{false: syscall.SIGINT, true: syscall.SIGTERM}[phase.term]
			if phase.build != "" {
				target = folderOf(t, map[string]string{"package.json": fmt.Sprintf(`{"name": "docs-mcp", "bin": "out.js", "scripts": {"build": %q}}`, phase.build)})
			}
			for _, signal := range []syscall.Signal{syscall.SIGKILL, gentle} {
				backdate(t, scratch)
				await(t, "the registry is idle", func() bool { return held.Load() == 0 })
				endStalledScan(t, u.command(t, target), tmp, signal, func() bool { return held.Load() > 0 })
			}
			wantFiles(t, tmp)
			wantFiles(t, scratch)
			wantFiles(t, filepath.Join(u.dir, ".belljar"), ".gitignore", "report.json", "report.sarif")
			wantFiles(t, u.dir, ".belljar", "cache", "npmrc")
		})
	}
}

// endStalledScan signals a scan once it has stalled, and requires all its processes to end.
func endStalledScan(t *testing.T, cmd *exec.Cmd, tmp string, signal syscall.Signal, fetching func() bool) {
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, "TMPDIR="+tmp), &stdout, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, promptly
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Process.Kill() }()
	pid := cmd.Process.Pid
	await(t, "the scan stalls", func() bool {
		return fetching() || slices.ContainsFunc(testkit.Descendants(pid), func(p int) bool { return testkit.CommandLine(p) == stall })
	})
	started, sent := testkit.Descendants(pid), time.Now()
	if signal == syscall.SIGINT {
		pid = -pid // a terminal signals the whole group
	}
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // its state says how it ended
	for _, p := range started {
		for testkit.CommandLine(p) != "" {
			if time.Since(sent) > promptly {
				t.Fatalf("%v: still running: %s", signal, testkit.CommandLine(p))
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	took := time.Since(sent)
	t.Logf("%v: belljar and its %d processes ended in %v", signal, len(started), took)
	if signal != syscall.SIGKILL {
		r := result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
		if s := r.servers(t)[0]; r.code != 2 || took > promptly || !strings.Contains(s.Error, "interrupted") {
			t.Errorf("%v: exit %d after %v: %s %q", signal, r.code, took, s.Status, s.Error)
		}
	}
}

// backdate lets a minute pass for the scratch folders, since the newest are never cleared.
func backdate(t *testing.T, scratch string) {
	dirs, _ := filepath.Glob(filepath.Join(scratch, "*"))
	for _, dir := range dirs {
		if err := os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s holds %v, want %v (error: %v)", dir, got, want, err)
	}
}

func TestTwoBelljarsShareOneCache(t *testing.T) {
	t.Parallel()
	u := newNPMUser(t)
	u.publishDocs(t, "require.resolve('helper/built');", "touch built", "")
	// Each step waits for the other belljar, so that both fill the same place at once.
	meetings := map[string]*atomic.Int32{"/docs/-/1.0.0.tgz": {}, "/helper": {}}
	u.Before = func(r *http.Request) {
		if arrived := meetings[r.URL.Path]; arrived != nil {
			arrived.Add(1)
			for since := time.Now(); arrived.Load() < 2 && time.Since(since) < promptly; {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
	var both sync.WaitGroup
	for _, name := range []string{"first", "second"} {
		both.Go(func() {
			t.Run(name, func(t *testing.T) {
				if s, r := u.scan(t, "npx:docs"); r.code != 0 || s.Status != "scanned" || len(s.Tools) != 2 {
					t.Errorf("exit %d: %s %s", r.code, s.Status, r.stderr)
				}
			})
		})
	}
	both.Wait()
	wantFiles(t, filepath.Join(u.dir, "cache", "v1", "scratch"))
	testkit.CheckReport(t, readText(t, u.dir, ".belljar", "report.json"))
}
