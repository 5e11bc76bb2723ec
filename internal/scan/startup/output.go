package startup

import (
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
)

// aroundAnError matches what Node and Python print besides an error's message.
var aroundAnError = lazy.Regexp(
	`^(?:at |File "|Traceback \(most recent|Node\.js v\d|requireStack:|code: 'MODULE_NOT|[\^~{}\[\] ]*$)`)

// Excerpt is the end of a server's output, without the stack frames that would crowd out its message.
func Excerpt(output string) string {
	var kept []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if !aroundAnError().MatchString(line) {
			kept = append(kept, clip.Head(line, 300))
		}
	}
	const most = 5
	if cut := len(kept) - most; cut > 0 {
		// Node prints an error's fields after its message, and a help text may follow a complaint.
		isMessage := func(line string) bool { return strings.Contains(line, "Error: ") || strings.HasPrefix(line, "Error ") }
		message := slices.DeleteFunc(slices.Clone(kept[:cut]), func(line string) bool { return !isMessage(line) })
		if kept = kept[cut:]; len(message) > 0 && !slices.ContainsFunc(kept, isMessage) {
			kept = []string{message[len(message)-1], "…", kept[most-1]}
		}
	}
	return strings.TrimSuffix(clip.Tail(strings.Join(kept, " | "), 700), ".")
}
