package extension

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRecipesAreReadAsTheirRunnerReadsThem(t *testing.T) {
	for _, c := range []struct {
		text   string
		isJust bool
		want   []recipe
	}{
		{"TO := a.invalid\nall: b\n\t@curl $(TO) \\\n  -d $$HOME\nb:\n\t-rm -r $(OUT)/", false,
			[]recipe{{3, "curl a.invalid \\\n-d $HOME\n"}, {6, "rm -r ${OUT:-unset}/\n"}}},
		{"NOW = $(shell date)", false, []recipe{{1, ": $(date)"}}},
		{"to := \"a.invalid\"\nsend:\n  @curl {{ to }} $(date)", true, []recipe{{3, "curl a.invalid $(date)\n"}}},
	} {
		if got := recipesOf(c.text, c.isJust); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %+v, want %+v", c.text, got, c.want)
		}
	}
}

func TestNoOtherLineHidesARecipe(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"A = $(A)$(A)$(A)x", "all:", "\techo $(A)", "", "# a note", "ifdef A"}))
		text := strings.Join(slices.Concat(lines.Draw(t, "before"), []string{"b:", "\t@touch here"}, lines.Draw(t, "after")), "\n")
		if !slices.ContainsFunc(recipesOf(text, false), func(r recipe) bool { return strings.HasPrefix(r.commands, "touch here\n") }) {
			t.Fatalf("missed in %q", text)
		}
	})
}

func FuzzRecipesOf(f *testing.F) {
	f.Add("A = $(shell b)\nall:\n\t@$(A) \\\n c", false)
	f.Fuzz(func(t *testing.T, text string, isJust bool) {
		for _, r := range recipesOf(text, isJust) {
			if r.line < 1 || r.line > strings.Count(text, "\n")+1 {
				t.Fatalf("%+v", r)
			}
		}
	})
}
