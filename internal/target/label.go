package target

import (
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

// MaskCommand hides the secrets in a whole command line, to be shown or stored. env holds its variables.
func MaskCommand(argv []string, env map[string]string) []string {
	// Unwrapping a command reads files, and most have nothing to hide.
	if slices.Equal(argv, secret.MaskServerArgs(argv, env)) && !slices.ContainsFunc(argv, hasSpace) {
		return slices.Clone(argv)
	}
	return FromCommand(argv, env, "").maskCommand(argv)
}

func hasSpace(word string) bool { return strings.Contains(word, " ") }

// maskCommand hides the secrets in the command line that the target came from. What only may be a
// password counts in the server's own arguments alone: to npx, -p names a package.
func (t Target) maskCommand(argv []string) []string {
	out := secret.ReplaceRepeats(secret.MaskArgs(argv), t.Env, func(string) string { return secret.Masked })
	for i, masked := range secret.MaskServerArgs(t.Args, t.Env) {
		own := t.Args[i]
		for j := len(argv) - 1; j > 0 && masked != own; j-- {
			if argv[j] == own {
				out[j] = masked
				break
			}
			// It may be inside a shell's line.
			out[j] = strings.ReplaceAll(out[j], " "+Join([]string{own}), " "+Join([]string{masked}))
		}
	}
	return out
}

// AddArgs gives the target the arguments that follow "--", and shows them in its label. env holds its variables.
func (t *Target) AddArgs(args []string, env map[string]string) {
	if len(args) > 0 {
		t.Args, t.Label = append(t.Args, args...), t.Label+" -- "+Join(secret.MaskServerArgs(args, env))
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
