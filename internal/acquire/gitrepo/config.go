// Package gitrepo reads where a repository's parts lie, and what git's settings name.
// It runs no git, since a repository's own settings can make git run programs.
package gitrepo

import (
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
)

const maxConfig = 4 << 20

// Setting is one line of a config file.
type Setting struct {
	Section, Subsection, Key string // Section and Key are in lower case
	Value                    string

	header, line string // as they were written, without comments
}

// Is reports whether a setting has one of the names, each spelled "section.key" in lower case.
func (s Setting) Is(names ...string) bool { return slices.Contains(names, s.Section+"."+s.Key) }

// Config is the settings of one file, in their order.
type Config []Setting

var (
	headerAtStart = lazy.Regexp(`^\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`)
	keyAtStart    = lazy.Regexp(`^([A-Za-z][A-Za-z0-9-]*)[ \t]*(=?)`)
	escaped       = lazy.Regexp(`\\(.)`)
)

// ReadConfig reads one file, without those that it includes.
func ReadConfig(path string) (Config, error) {
	data, err := fileio.Read(path, maxConfig)
	if err != nil {
		return nil, err
	}
	return ParseConfig(string(data))
}

// ParseConfig reads a config's text. With an error, it returns the settings before the bad line.
func ParseConfig(text string) (config Config, err error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var next Setting
	for rest := text; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
			return config, nil
		}
		if rest[0] == '#' || rest[0] == ';' {
			_, rest, _ = strings.Cut(rest, "\n")
		} else if m := headerAtStart().FindStringSubmatch(rest); m != nil {
			section, sub, _ := strings.Cut(strings.ToLower(m[1]), ".")
			next = Setting{Section: section, Subsection: sub + escaped().ReplaceAllString(m[2], "$1"), header: m[0]}
			rest = rest[len(m[0]):]
		} else if n := next.read(rest); n > 0 {
			config, rest = append(config, next), rest[n:]
		} else {
			return config, fmt.Errorf("git cannot read line %d", 1+strings.Count(text[:len(text)-len(rest)], "\n"))
		}
	}
}

// read takes a key and its value from the start of text, and returns their length, or 0.
func (s *Setting) read(text string) int {
	m := keyAtStart().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	at := len(m[0])
	if m[2] == "" && at < len(text) && text[at] != '\n' {
		return 0
	}
	var value []byte
	kept, quoted := 0, false // kept is the value's length without the spaces at its end
	for ; at < len(text) && text[at] != '\n' && (quoted || text[at] != '#' && text[at] != ';'); at++ {
		switch c := text[at]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			if at++; at < len(text) && text[at] != '\n' {
				which := strings.IndexByte(`ntb\"`, text[at])
				if which < 0 {
					return 0
				}
				value = append(value, "\n\t\b\\\""[which])
			}
		case !quoted && (c == ' ' || c == '\t'):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		default:
			value = append(value, c)
		}
		kept = len(value)
	}
	if quoted {
		return 0
	}
	at = min(at, len(text))
	s.Key, s.Value, s.line = strings.ToLower(m[1]), string(value[:kept]), strings.TrimRight(text[:at], " \t")
	return at
}

// Text writes the settings as they were spelled. Comments are left out: old tokens linger in them.
func (c Config) Text() []byte {
	var text []byte
	for i, s := range c {
		if i == 0 || s.header != c[i-1].header {
			text = append(text, s.header+"\n"...)
		}
		text = append(text, "\t"+s.line+"\n"...)
		if strings.HasSuffix(s.line, `\`) {
			text = append(text, '\n') // or it could continue on the next line
		}
	}
	return text
}

// Last returns the value of the last setting with that name, which is the one that counts.
func (c Config) Last(name string) (value string) {
	for _, s := range c {
		if s.Is(name) {
			value = s.Value
		}
	}
	return value
}
