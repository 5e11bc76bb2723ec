package lock

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence/scrub"
)

// absolutePaths finds those that start a word, a flag's value or a file URL.
var absolutePaths = lazy.Regexp(
	`(^|[\s="',]|file://|\b(?:git|npx|uvx|sqlite):/{0,3}?)((?:/[^/\s"',]|[A-Za-z]:\\)[^\s"',]*)`)

// portableText makes each absolute path in a command line portable.
func portableText(text, dir string) string {
	if dir, err := filepath.Abs(dir); err == nil && strings.ContainsAny(dir, " '\",") {
		text = strings.ReplaceAll(text, dir, ".") // the pattern would stop inside such a name
	}
	var b strings.Builder
	done := 0
	for _, at := range absolutePaths().FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(text[done:at[4]] + portablePath(text[at[4]:at[5]], dir))
		done = at[5]
	}
	return b.String() + text[done:]
}

// portablePath spells an absolute path so that it says nothing of this machine:
// from dir or the home if it lies near them, and else by its last name alone.
func portablePath(path, dir string) string {
	dir, _ = filepath.Abs(dir)
	home, _ := os.UserHomeDir()
	type anchor struct{ name, dir string }
	anchors := []anchor{{"~", home}}
	// One step up may still lie in the project, unless it is a top folder such as /tmp or /home.
	if parent := filepath.Dir(dir); strings.Count(filepath.ToSlash(parent), "/") > 1 {
		anchors = append(anchors, anchor{"..", parent})
	}
	if filepath.Dir(dir) != dir {
		anchors = slices.Insert(anchors, 0, anchor{".", dir})
	}
	// The deepest wins, so that the user's name is never spelled out.
	slices.SortStableFunc(anchors, func(a, b anchor) int { return len(b.dir) - len(a.dir) })
	for _, a := range anchors {
		if rel, ok := inside(path, a.dir); ok {
			return strings.TrimSuffix(a.name+"/"+rel, "/.")
		}
	}
	if path == "/tmp" {
		return path
	}
	return scrub.Local + "/" + filepath.Base(path)
}

// inside returns path relative to dir, with slashes, if it lies there.
func inside(path, dir string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), dir != "" && err == nil && filepath.IsLocal(rel)
}

// hostOf leaves out the port, which local servers pick afresh.
func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return strings.ToLower(u.Hostname())
	}
	return address
}
