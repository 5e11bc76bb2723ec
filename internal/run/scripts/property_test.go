package scripts

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestAScriptIsFoundHoweverItIsStarted(t *testing.T) {
	dir := project(t, map[string]string{"bin/a.sh": "", "README.md": ""})
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		spellings := []string{"bin/a.sh", "./bin/a.sh", `"$DIR"/bin/a.sh`, `"${DIR}/bin/a.sh"`, "${NONE:-.}/bin/a.sh"}
		line := rapid.SampledFrom(spellings).Draw(t, "path")
		for _, around := range rapid.SliceOfN(rapid.SampledFrom([]string{
			"sh %s", "%s README.md", "cat | %s", "true && %s", "env A=b %s; true",
		}), 0, 3).Draw(t, "around") {
			line = fmt.Sprintf(around, line)
		}
		variable := func(name string) string { return map[string]string{"DIR": dir}[name] }
		if got := short(dir, Named(line, dir, variable)); got != "bin/a.sh" {
			t.Fatalf("%s names %q", line, got)
		}
	})
}
