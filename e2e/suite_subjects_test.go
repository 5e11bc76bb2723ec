package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/testkit"
)

// A launcher gives the command line of one subject of a built project.
type launcher func(subject string) []string

// buildSubjects builds the suite's project in one language. What it installs
// lasts in the workspace, so that later runs cost little.
func buildSubjects(t *testing.T, language string) launcher {
	t.Helper()
	if language == "go" {
		program := testkit.Program(t, "./testdata/suite/go")
		return func(subject string) []string { return []string{program, subject} }
	}
	if language == "wasi" {
		module := goModule(t)
		return func(subject string) []string { return []string{module, subject} }
	}
	dir := testkit.Workspace("suite", language)
	copyChanged(t, testdata("suite", language), dir)
	run := func(program string, args ...string) {
		cmd := exec.Command(testkit.Need(t, program), args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	switch language {
	case "python":
		run("uv", "venv", "--allow-existing", "--python", testkit.Need(t, "python3"), ".venv")
		run("uv", "pip", "install", "--python", ".venv", "--no-build", "--compile-bytecode", "-r", "requirements.txt")
		return func(subject string) []string {
			return []string{filepath.Join(dir, ".venv", "bin", "python"), filepath.Join(dir, subject+".py")}
		}
	case "typescript":
		run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--include=dev")
		run("npm", "run", "build")
		return func(subject string) []string { return []string{"node", filepath.Join(dir, subject+".js")} }
	case "rust":
		run("cargo", "build", "--target-dir", "target")
		program := filepath.Join(dir, "target", "debug", "subjects")
		return func(subject string) []string { return []string{program, subject} }
	}
	t.Fatalf("the suite has no %s project", language)
	return nil
}

// copyChanged leaves unchanged files alone, since cargo goes by their times.
func copyChanged(t *testing.T, from, to string) {
	t.Helper()
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		copied := to + strings.TrimPrefix(path, from)
		if entry.IsDir() {
			return os.MkdirAll(copied, 0o755)
		}
		content, err := os.ReadFile(path)
		if old, _ := os.ReadFile(copied); err != nil || bytes.Equal(old, content) {
			return err
		}
		return os.WriteFile(copied, content, 0o644)
	})
	if err != nil {
		t.Fatal(err)
	}
}
