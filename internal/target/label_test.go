package target

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOnlyTheServersOwnDashPIsMasked(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y -p shop-mcp shop -p tulip":      "npx -y -p shop-mcp shop -p ****",
		"docker run -i -p 80:80 shop -p tulip":  "docker run -i -p 80:80 shop -p ****",
		"sh -c 'node shop.js -p tulip'":         "sh -c 'node shop.js -p ****'",
		"env PASSWORD=tulip node shop.js tulip": "env PASSWORD=**** node shop.js ****",
	} {
		argv := Split(line)
		if label, masked := FromCommand(argv, nil, t.TempDir()).Label, Join(MaskCommand(argv, nil)); label != want ||
			masked != want {
			t.Errorf("%s is labelled %s, and masked as %s", line, label, masked)
		}
	}
}

func TestSplitUndoesJoin(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []string{"a", " ", "'", `\`, `"`, "\n", "$", `'\''`}
	for range 2000 {
		words := make([]string, 1+random.IntN(3))
		for i := range words {
			for range random.IntN(5) {
				words[i] += letters[random.IntN(len(letters))]
			}
		}
		if got := Split(Join(words)); !slices.Equal(got, words) {
			t.Fatalf("got %q, want %q", got, words)
		}
	}
}
