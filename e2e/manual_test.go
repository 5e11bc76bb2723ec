package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"belljar/internal/testkit"
)

// TestWalkthrough runs each command of the page in order, and looks for the lines shown under it.
func TestWalkthrough(t *testing.T) {
	t.Parallel()
	dir, home := t.TempDir(), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testdata("servers"))); err != nil {
		t.Fatal(err)
	}
	env := append(append(os.Environ(), isolated(home)...), "HOME="+home, "XDG_CONFIG_HOME=", "PATH="+filepath.Dir(binary(t))+":"+os.Getenv("PATH"))
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(readText(t, testkit.Root(), "docs", "walkthrough.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	var ran, output string
	for _, block := range blocks {
		for line := range strings.SplitSeq(strings.TrimSpace(block[1]), "\n") {
			if typed, ok := strings.CutPrefix(line, "$ "); ok {
				cmd := exec.Command("sh", "-c", typed)
				cmd.Dir, cmd.Env = dir, env
				r := finish(t, cmd)
				if ran, output = typed, r.stdout+r.stderr; r.code > 1 {
					t.Fatalf("%s: exit %d\n%s", ran, r.code, output)
				}
			} else if !strings.Contains(output, line) {
				t.Errorf("%s: no %q in\n%s", ran, line, output)
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	top, _ := filepath.Glob(filepath.Join(testkit.Root(), "*.md"))
	docs, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	for _, page := range append(top, docs...) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(readText(t, page), -1) {
			to, anchor := page, link[2]
			if link[1] != "" {
				to = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(to); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			} else if anchor != "" && !slices.Contains(anchors(readText(t, to)), anchor) {
				t.Errorf("%s: %s has no heading #%s", filepath.Base(page), filepath.Base(to), anchor)
			}
		}
	}
}

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
