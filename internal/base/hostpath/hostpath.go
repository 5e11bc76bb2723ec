// Package hostpath translates between this machine's paths and those of a Linux container.
// Only Windows needs that: C:\Users\sam is /mnt/c/Users/sam inside. A path of macOS stays as it is.
package hostpath

import (
	"net/url"
	"runtime"
	"strings"

	"belljar/internal/base/lazy"
)

// Style is how a system spells paths.
type Style struct{ Windows bool }

// Here is this machine's style.
var Here = Style{Windows: runtime.GOOS == "windows"}

const drives = "/mnt/"

var (
	// C:\x and C:/x, also as \\?\C:\x, and as /C:/x, which is how file rules and URLs have it.
	drivePath = lazy.Regexp(`^(?:\\\\\?\\|/)?([A-Za-z]):(?:[\\/]+([^\r\n]*))?$`)
	mounted   = lazy.Regexp(`^` + drives + `([a-z])(?:/(.*))?$`)
	driveURL  = lazy.Regexp(`^([A-Za-z][\w+.-]+):///?([A-Za-z])(?::|%3[Aa])[\\/]([^\r\n]*)$`)
	setting   = lazy.Regexp(`^(-{0,2}[A-Za-z_][\w.-]*=)(.+)$`)
)

// Inside returns a path as a container has it.
func (s Style) Inside(path string) string {
	if !s.Windows {
		return path
	}
	if m := drivePath().FindStringSubmatch(path); m != nil {
		path = strings.TrimSuffix(drives+strings.ToLower(m[1])+"/"+m[2], "/")
	} else if strings.HasPrefix(path, `\\`) {
		return path // a network share, which no engine mounts
	}
	return strings.ReplaceAll(path, `\`, "/")
}

// Outside is the reverse of Inside for a path on a drive. Any other stays as it is.
func (s Style) Outside(path string) string {
	if !s.Windows {
		return path
	}
	if m := mounted().FindStringSubmatch(path); m != nil {
		return strings.ToUpper(m[1]) + `:\` + strings.ReplaceAll(m[2], "/", `\`)
	}
	return path
}

// Value translates a text that is, as a whole, a path on a drive or the URL of one. Any other stays as it is.
func (s Style) Value(text string) string {
	if !s.Windows {
		return text
	}
	if m := driveURL().FindStringSubmatch(text); m != nil {
		start := ":///"
		if !strings.EqualFold(m[1], "file") {
			start += "/" // in a database's URL, as in sqlite:///x.db, the path starts after the third slash
		}
		return m[1] + start + s.Inside(m[2] + ":/" + m[3])[1:]
	}
	if len(text) > len("C:") && drivePath().MatchString(text) {
		return s.Inside(text)
	}
	return text
}

// Argument is Value for a word of a command line or for a variable, which may also be NAME=PATH or .\PATH.
func (s Style) Argument(word string) string {
	if !s.Windows {
		return word
	}
	name := ""
	if m := setting().FindStringSubmatch(word); m != nil {
		name, word = m[1], m[2]
	}
	if strings.HasPrefix(word, `.\`) || strings.HasPrefix(word, `..\`) || strings.HasPrefix(word, `~\`) {
		return name + s.Inside(word)
	}
	return name + s.Value(word)
}

// FromURL returns the path that a file URL names, or "".
func (s Style) FromURL(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "file":
		return ""
	case s.Windows && strings.HasSuffix(u.Host, ":"): // file://C:/x
		return s.Outside(s.Inside(u.Host + u.Path))
	}
	return s.Outside(s.Inside(u.Path))
}
