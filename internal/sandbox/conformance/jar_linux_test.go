package conformance

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/walls"
	"belljar/internal/testkit"
)

const (
	testerPackage = "./internal/sandbox/conformance/testdata/tester"
	tester        = "/opt/tester"
	home          = "/home/dev"

	// testerVariable marks a test binary that another has started, and names what it cannot build itself.
	testerVariable = "BELLJAR_TEST_TESTER"
	// secret is in this process's environment, and must never be seen inside.
	secret = "outside-secret-5f1c"
	// testTimeout only ends a test that has already failed.
	testTimeout = 5 * time.Minute
)

func testerSource(t *testing.T) string {
	if path := os.Getenv(testerVariable); path != "" {
		return path
	}
	return testkit.Program(t, testerPackage)
}

var setUp sync.Once

func usePodman(t *testing.T) {
	setUp.Do(func() {
		pairs := []string{"BELLJAR_CACHE_DIR=" + testkit.Workspace("cache"), "OUTSIDE_TOKEN=" + secret}
		if slices.Contains(chosenWalls(), container.Name) {
			pairs = append(pairs, testkit.Podman(t)...)
		}
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			os.Setenv(name, value)
		}
	})
}

// eachWall runs a test behind every wall. A second run, as another user, leaves
// out the container wall: an engine needs more of a user than an id.
func eachWall(t *testing.T, test func(*testing.T, sandbox.Wall)) {
	names := chosenWalls()
	if os.Getenv(testerVariable) != "" {
		names = slices.DeleteFunc(names, func(name string) bool { return name == container.Name })
	} else {
		usePodman(t)
	}
	// Most of a test's time is spent waiting for the engine.
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, choose(t, name)) })
	}
}

func choose(t *testing.T, name string) sandbox.Wall {
	needWall(t, name)
	wall, err := walls.Choose(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return wall
}

// again prepares this test binary to run once more.
func again(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{}
	cmd.Env = append(os.Environ(), testerVariable+"="+testerSource(t), belljarVariable+"="+belljar(t),
		"OUTSIDE_TOKEN="+secret, "TMPDIR=/tmp")
	return cmd
}

// jar is a sandbox that runs the program in testdata/tester.
type jar struct {
	sandbox.Process
	t       *testing.T
	input   *os.File
	output  *os.File
	answers *bufio.Reader

	mu     sync.Mutex
	events []evidence.Event
}

func start(t *testing.T, wall sandbox.Wall, spec sandbox.Spec) *jar {
	t.Helper()
	j := &jar{t: t}
	spec.Command, spec.Home = []string{tester}, cmp.Or(spec.Home, home)
	spec.Env = append(spec.Env, "PATH=/usr/bin:/bin", "GOMAXPROCS=1")
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: testerSource(t), Target: tester})
	spec.Emit = func(event evidence.Event) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.events = append(j.events, event)
	}
	spec.Stdin, j.input = pipe(t)
	j.output, spec.Stdout = pipe(t)
	j.answers = bufio.NewReader(j.output)
	defer spec.Stdin.Close()
	defer spec.Stdout.Close()

	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	if spec.Rules != nil { // as under run
		initcmd.StartEarly()
		defer initcmd.DropEarly()
	}
	var err error
	if j.Process, err = wall.Start(ctx, spec); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Wait() })
	return j
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

// try returns the tester's answer, or "" if it died first.
func (j *jar) try(words ...any) string {
	var texts []string
	for _, word := range words {
		texts = append(texts, fmt.Sprint(word))
	}
	_ = json.NewEncoder(j.input).Encode(texts)
	line, _ := j.answers.ReadString('\n')
	answer, _ := strconv.Unquote(strings.TrimSpace(line))
	return answer
}

// can requires success, and returns the result.
func (j *jar) can(words ...any) string {
	j.t.Helper()
	answer := j.try(words...)
	result, ok := strings.CutPrefix(answer, "ok")
	if !ok {
		j.t.Errorf("%v: %q, want success", words, answer)
	}
	return strings.TrimPrefix(result, ": ")
}

func (j *jar) cannot(words ...any) {
	j.t.Helper()
	j.failsWith("", words...)
}

func (j *jar) failsWith(cause string, words ...any) {
	j.t.Helper()
	if answer := j.try(words...); !strings.HasPrefix(answer, "error: ") || !strings.Contains(answer, cause) {
		j.t.Errorf("%v: %q, want an error: %s", words, answer, cause)
	}
}

func (j *jar) gives(want string, words ...any) {
	j.t.Helper()
	if got := j.can(words...); got != want {
		j.t.Errorf("%v = %q, want %q", words, got, want)
	}
}

func (j *jar) warns(words string) bool {
	return strings.Contains(strings.Join(j.Protection().Caveats, " "), words)
}

// seen returns the events of a kind since it was last called.
func (j *jar) seen(kind evidence.EventKind) []evidence.Event {
	j.Sync()
	j.mu.Lock()
	defer j.mu.Unlock()
	events := j.events
	j.events = nil
	return slices.DeleteFunc(events, func(e evidence.Event) bool { return e.Kind != kind })
}

// folder makes a folder that only its owner can enter, holding private files.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for _, name := range files {
		put(t, filepath.Join(dir, name), "real "+name)
	}
	must(t, os.Chmod(dir, 0o700))
	return dir
}

func put(t *testing.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// running counts this machine's processes that have word on their command line.
func running(word string) int { return len(processesWith(word)) }

// processesWith returns their folders in /proc.
func processesWith(word string) (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), word) {
			found = append(found, filepath.Dir(path))
		}
	}
	return found
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > testTimeout {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
