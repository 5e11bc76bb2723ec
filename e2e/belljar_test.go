// Package e2e tests the built belljar binary as its users run it.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/testkit"
)

// isolated keeps a run from the developer's own state and from advisory
// look-ups. Only downloads are shared between tests.
func isolated(dir string) []string {
	return []string{
		"BELLJAR_OSV_URL=off",
		"BELLJAR_CACHE_DIR=" + testkit.Workspace("cache"),
		"BELLJAR_CONFIG_DIR=" + filepath.Join(dir, ".own", "config"),
		"BELLJAR_STATE_DIR=" + filepath.Join(dir, ".own", "state"),
		"NO_COLOR=1",
	}
}

func binary(t testing.TB) string { return testkit.Program(t, "./cmd/belljar") }

func testdata(elem ...string) string {
	return filepath.Join(append([]string{testkit.Root(), "testdata"}, elem...)...)
}

// command prepares belljar to run in dir.
func command(t testing.TB, dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary(t), args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), isolated(dir)...)
	return cmd
}

type result struct {
	stdout, stderr string
	code           int
}

func finish(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, ok := errors.AsType[*exec.ExitError](err); !ok {
			t.Fatal(err)
		}
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// server is the contract's view of one scanned server.
type server struct {
	Name, Target, Version, Status, Error, Grade string

	Score    int
	Level    string `json:"capability_level"`
	Digest   string `json:"surface_digest"`
	Coverage struct {
		Surface                  string
		Source, Observed, Probed bool
		Caveats                  []string
		Exercised                int
	}
	Tools []struct {
		Name               string
		Declared, Observed []string
	}
	Findings []report.Finding
}

// atLeast returns the rule of each finding of the given severity or worse, sorted.
func (s server) atLeast(severity evidence.Severity) []string {
	var ids []string
	for _, f := range s.Findings {
		if f.Severity.Rank() >= severity.Rank() {
			ids = append(ids, f.Rule)
		}
	}
	slices.Sort(ids)
	return ids
}

func (r result) servers(t testing.TB) []server {
	t.Helper()
	var parsed struct{ Servers []server }
	if err := json.Unmarshal([]byte(r.stdout), &parsed); err != nil {
		t.Fatalf("no report (exit %d): %v\n%s%s", r.code, err, r.stdout, r.stderr)
	}
	return parsed.Servers
}

// scanOne scans a single target in a fresh folder.
func scanOne(t testing.TB, args ...string) server {
	t.Helper()
	r := finish(t, command(t, t.TempDir(), append([]string{"scan", "--format", "json"}, args...)...))
	servers := r.servers(t)
	if len(servers) != 1 {
		t.Fatalf("got %d servers, want 1\n%s", len(servers), r.stderr)
	}
	return servers[0]
}
