package drift

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"belljar/internal/base/escape"
)

// TextDiff is how a file's text has changed.
type TextDiff struct {
	Passages  []string // a word diff of each run of changed lines, after its line number in the new text
	Adds      bool     // it has new words
	Invisible bool     // some of those hold characters that a reader would not see
}

// DiffLines compares two texts, given as lines.
func DiffLines(old, now []string) (d TextDiff) {
	for _, e := range lcs.DiffLines(old, now) {
		gone, come := strings.Join(old[e.Start:e.End], "\n"), strings.Join(now[e.ReplStart:e.ReplEnd], "\n")
		words := diffWords(fmt.Sprint("line ", e.ReplStart+1), gone, come)
		d.Passages = append(d.Passages, words.String())
		d.Adds, d.Invisible = d.Adds || words.added != "", d.Invisible || escape.Line(words.added) != words.added
	}
	return d
}
