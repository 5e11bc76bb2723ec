package npm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/target"
)

// config is one layer of npm's settings. Most have one value.
type config map[string][]string

// listSettings are those that may be given several times.
const listSettings = "omit include ca min-release-age-exclude noproxy allow-scripts"

func (c config) get(name string) string {
	if values := c[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c config) isOn(name string) bool {
	return len(c[name]) > 0 && !words.Listed("false null undefined 0", c.get(name))
}

// overlay puts a layer of higher precedence on top. Of the two ways to set a cut-off, the higher layer's counts.
func (c config) overlay(above config) {
	if above["before"] != nil || above["min-release-age"] != nil {
		delete(c, "before")
		delete(c, "min-release-age")
	}
	maps.Copy(c, above)
}

var (
	iniComment = lazy.Regexp(`^((?:\\.|[^\\;#])*)`)
	iniEscape  = lazy.Regexp(`\\([\\;#])`)
	variable   = lazy.Regexp(`\$\{([^${}?]+)(\?)?\}`)
)

// parseNpmrc reads the ini format as npm does. Keys below a [section] are no settings.
func parseNpmrc(text string) config {
	c := config{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			break
		}
		name, value, hasValue := strings.Cut(line, "=")
		if name, value = iniText(name), iniText(value); !hasValue {
			value = "true"
		}
		if list, isList := strings.CutSuffix(name, "[]"); isList && list != "" {
			c[list] = append(c[list], value)
		} else if name != "" && line[0] != '#' && line[0] != ';' {
			c[name] = []string{value}
		}
	}
	return c
}

func iniText(text string) string {
	text = strings.TrimSpace(text)
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '"' && text[0] != '\'' {
		return strings.TrimSpace(iniEscape().ReplaceAllString(iniComment().FindString(text), "$1"))
	}
	var quoted string
	if json.Unmarshal([]byte(text), &quoted) == nil {
		return quoted
	}
	return text[1 : len(text)-1]
}

// expanded returns the layer with each ${NAME} filled in. As for npm, one that is not set stays.
func (c config) expanded(lookup func(string) (string, bool)) config {
	expand := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(reference string) string {
			m := variable().FindStringSubmatch(reference)
			if value, set := lookup(m[1]); set || m[2] != "" {
				return value
			}
			return reference
		})
	}
	all := config{}
	for name, values := range c {
		for _, value := range values {
			all[expand(name)] = append(all[expand(name)], expand(value))
		}
	}
	return all
}

// fromVariables reads the npm_config_* variables.
func fromVariables(env map[string]string) config {
	const prefix = "npm_config_"
	c := config{}
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		if !strings.HasPrefix(strings.ToLower(variable), prefix) || len(variable) == len(prefix) || env[variable] == "" {
			continue
		}
		name := variable[len(prefix):]
		if !strings.HasPrefix(name, "//") {
			name = strings.ToLower(name[:1] + strings.ReplaceAll(name[1:], "_", "-"))
		}
		c[name] = strings.Split(env[variable], "\n\n")
	}
	return c
}

var shorthands = map[string]string{
	"reg": "registry", "enjoy-by": "before", "f": "force", "w": "workspace", "ws": "workspaces", "g": "global",
	"q": "loglevel", "quiet": "loglevel", "s": "loglevel", "silent": "loglevel", "verbose": "loglevel",
	"d": "loglevel", "dd": "loglevel", "ddd": "loglevel", "n": "yes", "no": "yes", "no-install": "yes",
	"shell": "script-shell",
}

func fromFlags(flags []target.Flag) config {
	c := config{}
	for _, f := range flags {
		name, value := strings.TrimLeft(f.Name, "-"), f.Value
		if long, ok := shorthands[name]; ok {
			name = long
		} else if positive, negated := strings.CutPrefix(name, "no-"); negated {
			name, value = positive, "false"
		}
		if value == "" {
			value = "true"
		}
		if !words.Listed(listSettings, name) {
			delete(c, name)
		}
		c[name] = append(c[name], value)
	}
	return c
}

// npmrc writes the settings as a file that parseNpmrc and npm read back.
func (c config) npmrc() (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		key := name
		if len(c[name]) > 1 {
			key += "[]"
		}
		for _, value := range c[name] {
			quotedKey, _ := json.Marshal(key)
			quoted, _ := json.Marshal(value)
			text = fmt.Appendf(text, "%s=%s\n", quotedKey, quoted)
		}
	}
	return text
}
