package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"belljar/internal/cli"
)

// Every command line in the manual, and so in the help, names a real command and real flags.
// The walkthrough's are also run, in e2e.
func TestExamplesUseRealCommandsAndFlags(t *testing.T) {
	top, _ := filepath.Glob("../../*.md")
	docs, _ := filepath.Glob("../*.md")
	example := regexp.MustCompile("(?m)(?:`|'|^\\$ |^  |&& )belljar ([a-z][^`'#|>&\n]*?)(?:[`'#|>&]|  |$)")
	count := 0
	for _, page := range append(top, docs...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range example.FindAllStringSubmatch(string(text), -1) {
			count++
			own, _, _ := strings.Cut(m[1], " -- ")
			cmd, rest, err := cli.Root().Find(strings.Fields(own))
			if err != nil {
				t.Errorf("%s: belljar %s: %v", page, m[1], err)
				continue
			}
			for _, word := range rest {
				word, _, _ = strings.Cut(word, "=")
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" && cmd.Flag(name) == nil {
					t.Errorf("%s: belljar %s: there is no flag %s", page, m[1], word)
				}
			}
		}
	}
	if count < 100 {
		t.Errorf("only %d examples were found", count)
	}
}

// The threat model names the test behind each promise, so a test that is renamed or dropped must be noticed.
func TestNamedTestsExist(t *testing.T) {
	exists := map[string]bool{}
	declared := regexp.MustCompile(`\nfunc (Test\w+)\(`)
	for _, root := range []string{"../../internal", "../../e2e"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			code, err := os.ReadFile(path)
			for _, m := range declared.FindAllSubmatch(code, -1) {
				exists[string(m[1])] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	docs, _ := filepath.Glob("../*.md")
	named := regexp.MustCompile("`(Test\\w+)`")
	count := 0
	for _, page := range docs {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range named.FindAllStringSubmatch(string(text), -1) {
			if count++; !exists[m[1]] {
				t.Errorf("%s: there is no %s", page, m[1])
			}
		}
	}
	if count < 30 {
		t.Errorf("only %d tests are named", count)
	}
}
