package shellcalls

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/words"
)

// IsScript reports whether a file is a script for some shell, by the ending of its name or by its #! line.
// That includes shells such as fish, whose plain commands Of can read too, and not PowerShell.
func IsScript(name, text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	interpreter, hasOne := strings.CutPrefix(first, "#!")
	namesShell := func(word string) bool {
		program := strings.TrimRight(path.Base(word), `0123456789.-"'`)
		return word[0] != '-' && !words.Listed("pwsh powershell", program) &&
			(strings.HasSuffix(program, "sh") || strings.HasSuffix(program, "shell"))
	}
	return words.Listed(".sh .bash .zsh .command", strings.ToLower(path.Ext(name))) ||
		hasOne && slices.ContainsFunc(strings.Fields(interpreter), namesShell)
}
