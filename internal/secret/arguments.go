package secret

import (
	"maps"
	"slices"
	"strings"
)

// inPasswordFlag finds what -p or -P gives in an argument, after the flag or joined to it as in -pVALUE.
// It leaves out the ports and paths that those flags also take.
func inPasswordFlag(args []string, i int) []span {
	arg, start := args[i], 0
	if !followsPasswordFlag(args, i) {
		// Only in MySQL's "-uroot -psecret" is a plain word after -p more likely a password than a flag.
		isFlag := isLongFlag(arg) && (i == 0 || !isJoinedUser(args[i-1]))
		if len(arg) < 3 || !strings.EqualFold(arg[:2], "-p") || isFlag {
			return nil
		}
		start = len(arg) - len(strings.TrimPrefix(arg[2:], "="))
	}
	value := arg[start:]
	if strings.Trim(value, "0123456789.:") == "" || value[0] == '-' || strings.ContainsAny(value, `/\`) {
		return nil
	}
	return shift(named("-p", value), start)
}

func followsPasswordFlag(args []string, i int) bool {
	return i > 0 && strings.EqualFold(args[i-1], "-p")
}

// isLongFlag reports whether an argument may be a flag in Go's style, such as -project.
func isLongFlag(arg string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
	return len(name) > 1 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-_") == ""
}

func isJoinedUser(arg string) bool {
	return len(arg) > 2 && strings.HasPrefix(arg, "-u") && isFlag(arg)
}

// followsUser reports whether a user's name is given just before an argument.
func followsUser(args []string, i int) bool {
	flags := []string{"-u", "-U", "--user", "--username", "--login"}
	if i == 0 {
		return false
	}
	flag, user, joined := strings.Cut(args[i-1], "=")
	if i > 1 && slices.Contains(flags, args[i-2]) {
		flag, user, joined = args[i-2], args[i-1], true
	}
	// -u also gives a URL, and then -p a project.
	isAddress := strings.ContainsAny(user, "/:") || strings.Contains(user, ".") && !strings.Contains(user, "@")
	return joined && slices.Contains(flags, flag) && (!isAddress || len(flag) > 2) || isJoinedUser(args[i-1])
}

// inLoginFlags finds the password of "-u USER -p PASSWORD". Elsewhere, -p may as well name a package or a project.
func inLoginFlags(args []string, i int) []span {
	if followsPasswordFlag(args, i) && followsUser(args, i-1) || followsUser(args, i) && !isLongFlag(args[i]) {
		return inPasswordFlag(args, i)
	}
	return nil
}

// ReplaceRepeats replaces the values of env's secret variables in the arguments, where nothing else would
// mark them. It leaves a value that may as well be a word, such as "postgres".
func ReplaceRepeats(args []string, env map[string]string, with func(name string) string) []string {
	args = slices.Clone(args)
	for _, name := range secretsByLength(env) {
		value := env[name]
		if len(value) < 8 || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-_") == "" {
			continue
		}
		for i, arg := range args {
			if at := strings.LastIndex(arg, value); at >= 0 && !startsWord(arg[at+len(value):]) {
				args[i] = arg[:at] + with(name) + arg[at+len(value):]
			}
		}
	}
	return args
}

func startsWord(text string) bool { return text != "" && isWord(text[0]) }

// secretsByLength names the variables whose whole value is a secret, the longest first, since it may hold another.
func secretsByLength(env map[string]string) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool {
		return env[name] == Masked || HasPlaceholder(env[name]) || MaskValue(name, env[name]) != Masked
	})
	slices.SortStableFunc(names, func(a, b string) int { return len(env[b]) - len(env[a]) })
	return names
}

// MaskCommand is MaskArgs for a command whose variables are known: it also hides their secrets where they repeat.
func MaskCommand(args []string, env map[string]string) []string {
	return ReplaceRepeats(MaskArgs(args), env, func(string) string { return Masked })
}
