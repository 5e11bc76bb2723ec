package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"belljar/internal/testkit"
)

// TestTheActionsStepsRun runs the shell steps of action.yml as a runner does.
func TestTheActionsStepsRun(t *testing.T) {
	t.Parallel()
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(readText(t, testkit.Root(), "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	setUp, run := action.Runs.Steps[1].Run, action.Runs.Steps[2].Run
	temp, repository := t.TempDir(), t.TempDir()
	if err := os.CopyFS(filepath.Join(repository, "my servers"), os.DirFS(testdata("servers"))); err != nil {
		t.Fatal(err)
	}
	step := func(script string, env ...string) (r result, output string) {
		outputs := filepath.Join(t.TempDir(), "outputs")
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
		cmd.Dir, cmd.Env = repository, append(append(os.Environ(), isolated(temp)...), env...)
		cmd.Env = append(cmd.Env, "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+testkit.Root(), "GITHUB_PATH="+outputs, "GITHUB_OUTPUT="+outputs)
		r = finish(t, cmd)
		written, _ := os.ReadFile(outputs)
		return r, strings.TrimSpace(string(written))
	}
	r, bin := step(setUp)
	if r.code != 0 {
		t.Fatalf("the set-up failed:\n%s%s", r.stdout, r.stderr)
	}
	categories := []string{"belljar", "belljar-2", "belljar-3", ""}
	for i, c := range []struct {
		command, args, failOn string
		code                  int
		uploads               string
	}{
		{"scan", "my servers/egress-on-init\n\n--no-probe\n", "", 1, `"uri": "my%20servers/egress-on-init/package.json"`},
		{"scan", "my servers/egress-on-init", "critical", 0, "capability.egress_unexpected"},
		{"verify", "", "", 2, ""},
		{"harden", "", "", 2, ""},
	} {
		r, output := step(run, "PATH="+bin+":"+os.Getenv("PATH"), "COMMAND="+c.command, "ARGS="+c.args, "FAIL_ON="+c.failOn)
		_, sarif, uploaded := strings.Cut(output, "sarif=")
		if category, _, _ := strings.Cut(strings.TrimPrefix(output, "category="), "\n"); category != categories[i] {
			t.Errorf("use %d has the category %q", i+1, category)
		}
		if r.code != c.code || uploaded != (c.uploads != "") || uploaded && !strings.Contains(readText(t, sarif), c.uploads) {
			t.Errorf("%+v: exit %d, outputs %q\n%s%s", c, r.code, output, r.stdout, r.stderr)
		}
	}
}

// TestBuildsTakeTheLatestPatchOfGo holds the workflows to go.mod's release of Go, with all its fixes.
func TestBuildsTakeTheLatestPatchOfGo(t *testing.T) {
	release := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(readText(t, testkit.Root(), "go.mod"))[1]
	for _, file := range []string{"action.yml", ".github/workflows/release.yml", ".github/workflows/ci.yml"} {
		text := readText(t, testkit.Root(), file)
		uses := strings.Count(text, "actions/setup-go")
		if uses == 0 || strings.Count(text, "go-version: "+release+".x") != uses || strings.Count(text, "check-latest: true") != uses {
			t.Errorf("%s does not take the latest Go %s", file, release)
		}
	}
}
