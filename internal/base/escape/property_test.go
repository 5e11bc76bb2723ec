package escape

import (
	"flag"
	"strings"
	"testing"
	"unicode"

	"encoding/json"

	"pgregory.net/rapid"
)

func TestEscapedJSONMeansTheSameAndHidesNothing(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`a"\é😀`), unicode.Cc, unicode.Cf)).Draw(t, "text")
		encoded, _ := json.Marshal(text)
		out, got := JSON(encoded), ""
		if err := json.Unmarshal(out, &got); err != nil || got != text || strings.ContainsFunc(string(out), hidden) {
			t.Fatalf("%q became %s (%v)", text, out, err)
		}
	})
}
