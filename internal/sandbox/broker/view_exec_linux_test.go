package broker

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFirstLineIsSplitAsTheKernelDoes(t *testing.T) {
	dir := t.TempDir()
	shows, script := filepath.Join(dir, "shows"), filepath.Join(dir, "script")
	if err := os.WriteFile(shows, []byte("#!/bin/sh\nprintf '%s|' \"$0\" \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		start := "#!" + rapid.StringMatching(`[ \t]{0,2}`).Draw(t, "before") + shows +
			rapid.StringMatching(`([ \t][ \ta\r-]{0,6})?\n[a \n]{0,3}`).Draw(t, "after")
		if err := os.WriteFile(script, []byte(start), 0o700); err != nil {
			t.Fatal(err)
		}
		want, err := exec.Command(script).Output()
		if got := strings.Join(append(interpreterLine([]byte(start)), script, ""), "|"); err != nil || got != string(want) {
			t.Fatalf("%q: got %q, want %q, %v", start, got, want, err)
		}
	})
}

func FuzzInterpreterLine(f *testing.F) {
	f.Add([]byte("#! /usr/bin/env -S node --a \nrest"))
	f.Add([]byte("\x7fELF"))
	f.Fuzz(func(t *testing.T, start []byte) {
		words := interpreterLine(start)
		if len(words) > 2 || slices.ContainsFunc(words, func(w string) bool { return w == "" || strings.ContainsAny(w, "\x00\n") }) {
			t.Errorf("%q gives %q", start, words)
		}
	})
}
