package agents

import (
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/lazy"
)

// commandLine returns a shell line for a command that is one already, or is a program
// with arguments, or a list of words.
func commandLine(command, args *document.Node) string {
	switch {
	case command.Is(document.List):
		return shellLine(command.Values())
	case command.Value() != "" && args.Is(document.List):
		return shellLine(append([]string{command.Text}, args.Values()...))
	}
	return strings.TrimSpace(command.Value())
}

var (
	plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)
	inQuotes  = lazy.Regexp("\\$\\{[\\w.:/]+\\}|[$`\"\\\\]")
)

// shellLine quotes words so that a shell fills in ${NAME}, as the agent would, and changes nothing else.
func shellLine(argv []string) string {
	quoted := slices.Clone(argv)
	for i, word := range argv {
		if !plainWord().MatchString(word) {
			quoted[i] = `"` + inQuotes().ReplaceAllStringFunc(word, func(special string) string {
				if len(special) > 1 {
					return special
				}
				return `\` + special
			}) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// expandingShellLine is shellLine for a search that must miss no script: a bare $NAME is filled in too,
// as some agents do.
func expandingShellLine(argv []string) (line string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`)
	for _, word := range argv {
		line += `"` + escape.Replace(word) + `" `
	}
	return line
}
