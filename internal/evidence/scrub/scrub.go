// Package scrub takes out of a scan's text what differs from one run, or one
// machine, to the next: canaries, local paths and made-up names.
package scrub

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"belljar/internal/evidence"
)

// Local stands for a canary, or for a path of one machine.
const Local = "${local}"

// Replacer returns what puts Local in place of a scan's canaries and folders.
func Replacer(ev *evidence.Evidence) *strings.Replacer {
	var values []string
	if ev.Run != nil {
		for _, canary := range ev.Run.Canaries {
			values = append(values, canary.Value)
		}
	}
	if l := ev.Launch; l != nil {
		values = slices.Concat(values, []string{l.Home, l.Project}, l.Scope)
	}
	if ev.Artifact != nil {
		values = append(values, ev.Artifact.Dir)
	}
	// The longest wins, and one as short as /tmp is as likely the server's own words.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if filepath.IsAbs(value) && strings.Count(filepath.ToSlash(value), "/") > 1 ||
			!filepath.IsAbs(value) && len(value) >= 8 {
			pairs = append(pairs, value, Local)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Words puts * in place of each word that a program may have made up: a
// number, a time, a hash or a random name.
func Words(text string) string {
	var b strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool {
			return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
		if end < 0 {
			end = len(text)
		}
		if word := text[:end]; madeUp(word) {
			b.WriteByte('*')
		} else {
			b.WriteString(word)
		}
		if end < len(text) {
			b.WriteByte(text[end])
			end++
		}
		text = text[end:]
	}
	return b.String()
}

// madeUp spares short words with one digit, such as s3, k8s and oauth2.
func madeUp(word string) bool {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	hex := strings.Trim(word, "0123456789abcdefABCDEF") == ""
	return digits > 0 && (hex || digits > 2 || len(word) > 11) || hex && len(word) >= 8
}
