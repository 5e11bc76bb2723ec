package shellcalls

import (
	"path"
	"strings"

	"belljar/internal/base/words"
)

// wrapperOptions reports whether a program only starts the next one, and returns its options that take a value.
func wrapperOptions(program string) (takeValue string, isWrapper bool) {
	switch program {
	case "sudo", "doas":
		return "-u --user -g --group -p --prompt -D --chdir -R --chroot -r --role -t --type -U --other-user", true
	case "env":
		return "-u --unset -C --chdir", true
	case "exec":
		return "-a", true
	case "time":
		return "-f --format -o --output", true
	case "timeout":
		return "-s --signal", true
	case "xargs":
		return "-I -E -a --arg-file -d --delimiter", true
	}
	return "", words.Listed("nohup setsid nice", program)
}

// Unwrap drops the programs that only start the next one, with their options.
func Unwrap(argv []string) []string {
	for len(argv) > 1 {
		takeValue, isWrapper := wrapperOptions(path.Base(argv[0]))
		next := 1
		for next < len(argv) && (!mayBeProgram(argv[next]) || words.Listed(takeValue, argv[next-1])) {
			next++
		}
		if !isWrapper || next == len(argv) {
			break
		}
		argv = argv[next:]
	}
	return argv
}

// mayBeProgram is false for an option, a number, xargs's {} and a variable that is being set.
func mayBeProgram(word string) bool {
	return word != "" && !strings.ContainsAny(word[:1], "-0123456789{") && !strings.Contains(word, "=")
}
