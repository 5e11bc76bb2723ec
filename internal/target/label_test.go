package target

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestALabelMasksOnlyWhatIsSurelyASecret(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y -p shop-mcp shop -p dev":                    "npx -y -p shop-mcp shop -p dev",
		"node shop.js -u admin -p tulip":                    "node shop.js -u admin -p ****",
		"env PASSWORD=Tulip-Mania node shop.js Tulip-Mania": "env PASSWORD=**** node shop.js ****",
		"env PASSWORD=postgres node shop.js postgres":       "env PASSWORD=**** node shop.js postgres",
	} {
		if label := FromCommand(Split(line), nil, t.TempDir()).Label; label != want {
			t.Errorf("%s is labelled %s", line, label)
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
