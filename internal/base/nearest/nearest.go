// Package nearest finds the name that a user has mistyped.
package nearest

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// maxSlips is how many characters may be missing or extra. A wrong one, or a swap, is one of each.
	maxSlips  = 2
	maxLength = 200
)

// Name returns the known name that differs least from what was typed, case aside, or "" if none is close.
func Name(typed string, known []string) (name string) {
	a := []rune(strings.ToLower(typed))
	if len(a) > maxLength {
		return ""
	}
	// In a short word, two slips leave too little to go by.
	fewest := min(maxSlips, len(a)/2) + 1
	for _, candidate := range known {
		b := []rune(strings.ToLower(candidate))
		if len(b) > len(a)+maxSlips {
			continue
		}
		slips := 0
		for _, diff := range lcs.DiffRunes(a, b) {
			slips += diff.End - diff.Start + diff.ReplEnd - diff.ReplStart
		}
		if slips < fewest {
			name, fewest = candidate, slips
		}
	}
	return name
}
