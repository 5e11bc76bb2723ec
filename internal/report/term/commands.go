package term

import (
	"strings"

	"belljar/internal/base/lazy"
)

// glue stands for a space at which no line may break. Escaped text holds none.
const glue = "\x00"

const commandStart = `belljar (?:accept|allow|explain|harden|log|login|pin|revoke|scan|secret|status|update|verify)`

// suggestedCommand matches the two ways in which a command is suggested: in quotes, or as the rest of a sentence.
var suggestedCommand = lazy.Regexp(`'` + commandStart + `(?: [^ ']+)*'|(?:^|: )` + commandStart + `(?: \S+?)*?(?:[.;] |$)`)

// glueCommands keeps each suggested command on one line. Pasted with a line break in it, its first half
// would run, as a bare `belljar harden` in place of one for a single file.
func glueCommands(text string) string {
	if !strings.Contains(text, "belljar ") {
		return text
	}
	return suggestedCommand().ReplaceAllStringFunc(text, func(match string) string {
		command := strings.TrimSuffix(strings.TrimPrefix(match, ": "), " ")
		return strings.Replace(match, command, strings.ReplaceAll(command, " ", glue), 1)
	})
}

func unglue(text string) string { return strings.ReplaceAll(text, glue, " ") }
