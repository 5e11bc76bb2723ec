package target

import (
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

// AddArgs gives the target the arguments that follow "--", and shows them in its label. env holds its variables.
func (t *Target) AddArgs(args []string, env map[string]string) {
	if len(args) > 0 {
		t.Args, t.Label = append(t.Args, args...), t.Label+" -- "+Join(secret.MaskCommand(args, env))
	}
}

var joinedWord = lazy.Regexp(`'(?:'\\''|[^'])*'|[^ ]+`)

// Split undoes Join.
func Split(line string) []string {
	words := joinedWord().FindAllString(line, -1)
	for i, word := range words {
		if len(word) > 1 && word[0] == '\'' {
			words[i] = strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
		}
	}
	return words
}
