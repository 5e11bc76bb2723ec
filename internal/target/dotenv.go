package target

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

const (
	maxEnvFile = 256 << 10
	// maxEnvValue bounds a value, which references to other variables could double with each line.
	maxEnvValue = 32 << 10
)

var (
	envSkipped = lazy.Regexp(`^(?:\s|#.*)*`)
	// A value is a run of quoted parts, which may span lines, and of unquoted characters.
	envLine = lazy.Regexp(`^(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=(?:[ \t]*#.*|[ \t]*` +
		`((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])*)(?:[ \t]+#.*|[ \t]*))(?:\n|$)`)
	envPart   = lazy.Regexp(`'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^'"\\])+`)
	envEscape = lazy.Regexp(`\\.|\$\{[^}]*\}|\$[A-Za-z0-9]+`)
)

// loadEnvFiles gives the server the variables in the files of uv's --env-file. As for uv, a
// later file wins over an earlier one, and a variable that is set already wins over both.
func (c *command) loadEnvFiles(flags flags) error {
	files := flags.values("--env-file")
	if listed, _ := c.lookup("UV_ENV_FILE"); len(files) == 0 {
		files = strings.Fields(listed)
	}
	off, _ := c.lookup("UV_NO_ENV_FILE")
	if len(flags.values("--no-env-file")) > 0 || words.Listed("1 true yes on", strings.ToLower(off)) {
		return nil
	}
	value := func(name string) string {
		set, _ := c.lookup(name)
		return set
	}
	for i := len(files) - 1; i >= 0; i-- {
		file := resolve(files[i], c.dir)
		if c.wrapper != nil && !InProjectOf(c.wrapper.path, file) {
			return errors.New("a script may name only the variables that lie beside it")
		}
		text, err := fileio.ReadText(file, maxEnvFile)
		if err != nil {
			return fmt.Errorf("cannot read the file of --env-file: %w; check the command", err)
		}
		variables, line := ParseEnvFile(string(text), value)
		if line > 0 {
			return fmt.Errorf("line %d of %s is not NAME=VALUE; correct it, and quote a value that has spaces", line, file)
		}
		for name, fromFile := range variables {
			// uv has read its own settings by then.
			if _, set := c.env[name]; !set && !strings.HasPrefix(name, "UV_") {
				c.env[name], c.envFiles[name] = cmp.Or(c.inheritedValue(name), fromFile), file
			}
		}
	}
	return nil
}

// inheritedValue is "" for a secret that has no value, of which lookup would give a placeholder.
func (c *command) inheritedValue(name string) string {
	if value, _ := c.inherited(name); !secret.HasPlaceholder(value) {
		return value
	}
	return ""
}

// ParseEnvFile reads the format of the dotenvy crate, which uv uses. It returns the number of the
// first line that is malformed, or 0. The line is not quoted, since it may hold a secret.
func ParseEnvFile(text string, lookup func(string) string) (variables map[string]string, malformed int) {
	text, variables = strings.ReplaceAll(text, "\r\n", "\n"), map[string]string{}
	unescape := func(found string) string {
		if found == `\n` {
			return "\n"
		} else if found[0] == '\\' {
			return found[1:]
		}
		name := strings.Trim(found, "${}")
		return cmp.Or(lookup(name), variables[name])
	}
	for rest := text; ; {
		if rest = rest[len(envSkipped().FindString(rest)):]; rest == "" {
			return variables, 0
		}
		m := envLine().FindStringSubmatch(rest)
		if m == nil {
			return nil, 1 + strings.Count(text[:len(text)-len(rest)], "\n")
		}
		rest = rest[len(m[0]):]
		value := envPart().ReplaceAllStringFunc(m[2], func(part string) string {
			switch part[0] {
			case '\'':
				return part[1 : len(part)-1]
			case '"':
				part = part[1 : len(part)-1]
			}
			return envEscape().ReplaceAllStringFunc(part, unescape)
		})
		if len(value) > maxEnvValue {
			return nil, strings.Count(text[:len(text)-len(rest)]+"\n", "\n")
		}
		if _, set := variables[m[1]]; !set {
			variables[m[1]] = value
		}
	}
}
