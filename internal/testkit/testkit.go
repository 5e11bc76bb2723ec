// Package testkit gives tests and benchmarks the real things that they run against.
package testkit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// Root returns the folder that holds the project's go.mod.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "belljar")); err == nil {
			return dir
		}
	}
	panic("run this inside the belljar checkout")
})

// Workspace returns a lasting folder, readable by every user, for what tests
// build and download. Each checkout has its own.
func Workspace(elem ...string) string {
	sum := sha256.Sum256([]byte(Root()))
	base := filepath.Join(os.TempDir(), fmt.Sprintf("belljar-test-%d-%x", os.Getuid(), sum[:4]))
	return filepath.Join(append([]string{base}, elem...)...)
}

// programsVariable names a folder of programs that were built elsewhere, for a machine with no Go.
const programsVariable = "BELLJAR_TEST_PROGRAMS"

// raceVariable, if set, has belljar built with the race detector.
const raceVariable = "BELLJAR_TEST_RACE"

var builds sync.Map

// Build compiles a main package of the project to a static binary, once for
// each process. The variables in env select another platform.
func Build(pkg string, env ...string) (string, error) {
	if dir := os.Getenv(programsVariable); dir != "" {
		path := filepath.Join(dir, fileName(pkg, env))
		_, err := os.Stat(path)
		return path, err
	}
	key := fmt.Sprint(pkg, env)
	once, _ := builds.LoadOrStore(key, sync.OnceValues(func() (string, error) {
		sum := sha256.Sum256([]byte(key))
		out := Workspace("bin", fmt.Sprintf("%x", sum[:4]), fileName(pkg, env))
		args := []string{"build", "-trimpath"}
		if os.Getenv(raceVariable) != "" && pkg == "./cmd/belljar" && len(env) == 0 {
			args = append(args, "-race", "-tags", "netgo,osusergo", "-ldflags", "-linkmode external -extldflags -static")
			out, env = filepath.Join(filepath.Dir(out), "race", fileName(pkg, env)), []string{"CGO_ENABLED=1"}
		}
		cmd := exec.Command("go", append(args, "-o", out, pkg)...)
		cmd.Dir = Root()
		cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), env...)
		if text, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", pkg, err, text)
		}
		return out, nil
	}))
	return once.(func() (string, error))()
}

func fileName(pkg string, env []string) string {
	switch {
	case slices.Contains(env, "GOARCH=wasm"):
		return filepath.Base(pkg) + ".wasm"
	case runtime.GOOS == "windows":
		return filepath.Base(pkg) + ".exe"
	}
	return filepath.Base(pkg)
}

// Program is Build for a test.
func Program(t testing.TB, pkg string, env ...string) string {
	t.Helper()
	path, err := Build(pkg, env...)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Need returns the path of a program that the test cannot do without.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("this test needs %s; scripts/test installs it", program)
	}
	return path
}
