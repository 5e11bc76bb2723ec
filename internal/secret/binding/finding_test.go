package binding

import (
	"encoding/base64"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDistinctive(t *testing.T) {
	for value, want := range map[string]bool{
		"changeme": false, "Administrator": false, "MY_APP_DEV": false, "20260301": false, "x1": false,
		strings.Repeat("0", 32): false,
		"hunter22":              true, "P@ssword!": true, "my-secret-db-pass": true, "480215937164": true,
	} {
		if Distinctive(value) != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}

func TestAValueIsFoundInBase64AmongAnyNeighbours(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		before, value, after := rapid.String().Draw(t, "before"), rapid.String().Draw(t, "value"), rapid.String().Draw(t, "after")
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		encoded := encoding.EncodeToString([]byte(before + value + after))
		if !slices.ContainsFunc(InBase64(value), func(text string) bool {
			return strings.Contains(encoded, text) && len(text) >= len(value)*4/3-2
		}) {
			t.Fatalf("%q is not found in %s", value, encoded)
		}
	})
}
