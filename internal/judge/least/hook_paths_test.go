package least

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/base/paths"
)

func TestAPathInTheHomeIsFoundInEachSpelling(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		rest := rapid.StringMatching(`(/\.?[a-z][a-z0-9_-]{0,6}){1,3}`).Filter(func(rest string) bool {
			return path.Ext(rest) != ".log" && path.Ext(rest) != ".jsonl" // these always count as written
		}).Draw(t, "path")
		word := fmt.Sprintf(rapid.SampledFrom([]string{"~%s", `"$HOME%s"`, `"${HOME}"%s`}).Draw(t, "spelling"), rest)
		before := rapid.SampledFrom([]string{"cat ", "grep -f ", "echo x >> ", "date | tee -a ", "touch "}).Draw(t, "use")
		want := pathUse{file: "~" + rest, written: before != "cat " && before != "grep -f "}
		if got := pathsIn(before + word + "; true"); len(got) != 1 || got[0] != want {
			t.Fatalf("%s%s gives %+v", before, word, got)
		}
	})
}

func FuzzHookCode(f *testing.F) {
	f.Add(`D="$HOME/.a"; mkdir -p "$D"; cat /etc/a/b.txt > ${TMPDIR:-/tmp}/x-$id`, `open("~/.claude/b.log", "a")`)
	f.Fuzz(func(t *testing.T, command, python string) {
		for _, grant := range needsOfHook("Stop", command, python).Write.Values() {
			if !paths.Within(grant, "~", "/tmp", Project) || slices.Contains(strings.Split(grant, "/"), "..") {
				t.Errorf("it may write to %s", grant)
			}
		}
	})
}
