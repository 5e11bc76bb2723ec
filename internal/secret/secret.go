// Package secret recognises credentials by their name, place or shape, so that
// they can be masked in output and kept out of a scan's sandbox.
package secret

import (
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "****"

// span is a secret's place in a text, with the name that it went by.
type span struct {
	start, end int
	name       string
}

func mask(_, _ string) string { return Masked }

// Mask hides the secrets in a text: a URL, a command line or a message.
func Mask(text string) string { return substitute(text, "", inText(text), mask) }

// MaskArgs hides the secrets in a list of arguments.
func MaskArgs(args []string) []string { return ReplaceArgs(args, mask) }

// MaskValue hides the secrets in the value of a variable or header.
func MaskValue(name, value string) string { return Replace(name, value, mask) }

// Replace returns the value of a variable or header with each secret in it
// replaced by what with returns. Only the secret part goes: a URL keeps its
// host, and "Bearer x" its scheme. References such as ${TOKEN} are no secrets.
func Replace(name, value string, with func(name, value string) string) string {
	return substitute(value, name, inValue(name, value), with)
}

// ReplaceArgs is Replace for arguments, where a flag names the value after it.
func ReplaceArgs(args []string, with func(name, value string) string) []string {
	out := slices.Clone(args)
	for i, arg := range args {
		if isBinding(args, i) {
			continue
		}
		flag := ""
		if i > 0 && isFlag(args[i-1]) && !strings.HasPrefix(arg, "--") {
			flag = strings.TrimLeft(args[i-1], "-")
		}
		out[i] = substitute(arg, flag, append(inArg(flag, arg), inLoginFlags(args, i)...), with)
	}
	return out
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "= ") }

// substitute replaces the spans of text. Spans that overlap count as one.
func substitute(text, name string, spans []span, with func(name, value string) string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].start < s.end; i++ {
			s.end = max(s.end, spans[i].end)
		}
		value := text[s.start:s.end]
		if variable, ok := placeholderName(value); ok {
			s.name, value = variable, ""
		} else if s.name == "" {
			s.name = name
		}
		if s.name == "" {
			s.name = "TOKEN"
		}
		b.WriteString(text[done:s.start])
		b.WriteString(with(s.name, value))
		done = s.end
	}
	return b.String() + text[done:]
}

const placeholderPrefix = "belljar_secret_"

// Placeholder stands for the value of a secret variable that was not looked
// up. Wherever it lands, Replace finds it, and reports it with an empty value.
func Placeholder(variable string) string {
	return placeholderPrefix + strings.Map(func(r rune) rune {
		if r < 0x80 && isAlnum(byte(r)) {
			return r
		}
		return '_'
	}, variable)
}

func placeholderName(value string) (string, bool) { return strings.CutPrefix(value, placeholderPrefix) }

// HasPlaceholder reports whether a Placeholder stands in text.
func HasPlaceholder(text string) bool { return strings.Contains(text, placeholderPrefix) }

// Holds reports whether a variable's value is, or has in it, a secret. Unlike
// Replace, it does not take a random-looking value for one on its looks alone.
func Holds(name, value string) bool {
	return len(inText(value))+len(inBareLogin(value)) > 0 || IsName(name) && len(named(name, value)) > 0
}
