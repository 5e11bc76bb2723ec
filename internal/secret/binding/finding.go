package binding

import (
	"encoding/base64"
	"strings"

	"belljar/internal/base/lazy"
)

// phrase matches words, as in "postgres", "Administrator", "NOT_NEEDED" or "my-app-dev".
var phrase = lazy.Regexp(`^(?:(?:\p{Lu}?\p{Ll}+|\p{Lu}+)(?:[-_. ]|$))+$`)

// Distinctive reports whether honest text will not hold a secret by chance, as it may "admin" or "changeme".
func Distinctive(value string) bool {
	// Sixteen letters are an app password, as Google and Apple issue them.
	const shortest, shortestNumber, shortestPhrase, fewestKinds = 8, 12, 16, 5
	kinds := map[rune]bool{}
	for _, r := range value {
		kinds[r] = true
	}
	if len(kinds) < fewestKinds {
		return false // a filler, such as a row of zeros, which every blank image holds too
	} else if strings.Trim(value, digits) == "" {
		return len(value) >= shortestNumber
	}
	return len(value) >= shortestPhrase || len(value) >= shortest && !phrase().MatchString(value)
}

// InBase64 returns the texts of which one stands in the base64 of anything that holds a value, in either alphabet.
func InBase64(value string) (texts []string) {
	for lead := range 3 {
		// Only the characters that depend on no neighbour.
		data := append(make([]byte, lead), value...)
		start, end := (lead*8+5)/6, len(data)*8/6
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			texts = append(texts, encoding.EncodeToString(data)[min(start, end):end])
		}
	}
	return texts
}
