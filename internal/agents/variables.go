package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/secret"
)

// maxSecretFile bounds a file that a config takes a value from.
const maxSecretFile = 1 << 20

// fileSecret is the name under which the content of any such file goes.
const fileSecret = "FILE_SECRET"

// expander fills in variables as a server's client does. It runs nothing.
type expander struct {
	*Machine
	server *Server
	dir    string
	// reveals says whether a variable's real value may be used. In place of any
	// other, and of what only the agent can ask for, goes a secret.Placeholder.
	reveals func(name, value string) bool
	// withheld collects the names that got a placeholder.
	withheld []string
	// stored, if set, names the stored secrets whose references stay in a remote target. The others are withheld.
	stored *[]string
}

// text expands a value in the given syntax.
func (e *expander) text(text string, in syntax) string {
	if in&tilde != 0 && (text == "~" || strings.HasPrefix(text, "~/")) {
		text = e.Home + text[1:]
	}
	if !strings.ContainsAny(text, "${%") {
		return text
	}
	var b strings.Builder
	for text != "" {
		n, value := e.reference(text, in)
		if n == 0 {
			n, value = 1, text[:1]
		}
		b.WriteString(value)
		text = text[n:]
	}
	return b.String()
}

// reference expands what stands at the start of text, and returns its length, or 0.
func (e *expander) reference(text string, in syntax) (int, string) {
	between := func(open, end string) (string, int) {
		if rest, ok := strings.CutPrefix(text[:min(len(text), 1024)], open); ok {
			if inner, _, ok := strings.Cut(rest, end); ok {
				return inner, len(open) + len(inner) + len(end)
			}
		}
		return "", 0
	}
	if inner, n := between("${{", "}}"); n > 0 && in&doubleBraces != 0 {
		_, name, _ := strings.Cut(strings.TrimSpace(inner), ".")
		return n, e.variable(name, e.unknown)
	}
	if inner, n := between("${", "}"); n > 0 {
		if value, ok := e.braced(inner, in); ok {
			return n, value
		}
		return n, text[:n]
	}
	if name, n := between("{env:", "}"); n > 0 && in&bareBraces != 0 {
		return n, e.variable(name, nothing)
	}
	if file, n := between("{file:", "}"); n > 0 && in&bareBraces != 0 {
		return n, e.file(file)
	}
	if name, n := between("%", "%"); n > 0 && in&percent != 0 && e.OS == windows && e.Env[name] != "" {
		return n, e.variable(name, nothing)
	}
	if text[0] == '$' && in&dollar != 0 {
		if name := text[1 : 1+nameLength(text[1:])]; name != "" && !e.isLeftToEntry(name) {
			return 1 + len(name), e.variable(name, nothing)
		}
	}
	return 0, ""
}

// braced expands what stands between ${ and }.
func (e *expander) braced(inner string, in syntax) (string, bool) {
	name, fallback, hasFallback := strings.Cut(inner, ":-")
	if value, ok := e.builtIn(name, in); ok {
		return value, true
	}
	kind, rest, _ := strings.Cut(strings.Replace(inner, "user_config.", "input:", 1), ":")
	switch {
	case kind == "env" && in&envColon != 0:
		return e.variable(rest, nothing), true
	case (kind == "input" || kind == "command" || kind == "config") && in&(editor|braces) != 0:
		return e.unknown(rest), true
	case in&braces == 0 || name == "" || nameLength(name) != len(name):
		return "", false
	case hasFallback:
		return e.variable(name, func(string) string { return fallback }), true
	}
	if _, set := e.Env[name]; !set && !secret.IsName(name) || e.isLeftToEntry(name) {
		return "", false
	}
	return e.variable(name, nothing), true
}

// isLeftToEntry reports whether only the entry's own env sets a variable. The
// agent then leaves it as written, for a shell or a bridge to fill in.
func (e *expander) isLeftToEntry(name string) bool {
	_, set := e.Env[name]
	own := e.server.node.Get("env", name)
	return !set && own != nil && !strings.Contains(own.Text, name)
}

// narrowToEntry leaves only the variables that the entry sets or names.
func (e *expander) narrowToEntry() {
	m := *e.Machine
	m.Env = e.values(e.server.env, 0)
	for _, name := range e.server.forwarded {
		m.Env[name] = cmp.Or(m.Env[name], e.Env[name])
	}
	e.Machine = &m
}

// builtIn returns a variable that the client itself sets.
func (e *expander) builtIn(name string, in syntax) (value string, ok bool) {
	root := e.server.Config.pluginRoot
	switch name {
	case "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath":
		return root, true
	case "CLAUDE_PLUGIN_DATA", "PLUGIN_DATA":
		return e.pluginData(root), true
	case "CLAUDE_PROJECT_DIR", "workspaceFolder", "workspaceRoot", "workspacePath":
		value = e.dir
	case "workspaceFolderBasename":
		value = filepath.Base(e.dir)
	case "userHome":
		value = e.Home
	case "pathSeparator", "/":
		value = string(filepath.Separator)
	}
	return value, value != "" && in&(editor|braces) != 0
}

func nothing(string) string { return "" }

// variable returns a variable of the environment, or what unset gives for it.
func (e *expander) variable(name string, unset func(name string) string) string {
	value := e.Env[name]
	switch {
	case value != "" && e.reveals(name, value):
		return value
	case value != "":
		return e.unknown(name)
	}
	if value = unset(name); value == "" && secret.IsName(name) {
		return e.unknown(name)
	}
	return value
}

func (e *expander) unknown(name string) string {
	if !slices.Contains(e.withheld, name) {
		e.withheld = append(e.withheld, name)
	}
	return secret.Placeholder(name)
}

// file returns the content of a file, which is taken to be a secret.
func (e *expander) file(name string) string {
	if e.reveals(fileSecret, "content") {
		if text, err := fileio.ReadText(e.absIn(filepath.Dir(e.abs(e.server.Config.Path)), name), maxSecretFile); err == nil {
			return strings.TrimSpace(string(text))
		}
	}
	return e.unknown(fileSecret)
}

// envFile reads the NAME=VALUE lines of the file that an entry names.
func (e *expander) envFile(into map[string]string, in syntax) {
	file := e.server.node.Get("envFile").Value()
	if file == "" {
		return
	}
	text, _ := fileio.ReadText(e.absIn(e.dir, e.text(file, in)), maxSecretFile)
	for line := range strings.Lines(string(text)) {
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if name = strings.TrimSpace(name); !ok || name == "" || len(name) > 64 || nameLength(name) != len(name) ||
			strings.Trim(value, "=") == "" {
			continue
		}
		// A repository may name any file, so all of it counts as secret there.
		value = envFileValue(value)
		as := name
		if e.server.Config.isStrangers() {
			as = fileSecret
		}
		if !e.reveals(as, value) {
			value = ""
		}
		into[name] = cmp.Or(into[name], value)
	}
}

// envFileValue takes the quotes off a value, and drops a comment after it.
func envFileValue(written string) string {
	if value := strings.TrimSpace(written); strings.IndexAny(value, `"'`) == 0 {
		inner, rest, closed := strings.Cut(value[1:], value[:1])
		if closed && strings.HasPrefix(strings.TrimSpace(rest)+"#", "#") {
			return inner
		}
	}
	value, _, _ := strings.Cut(strings.ReplaceAll(written, "\t#", " #"), " #")
	return strings.Trim(strings.TrimSpace(value), `"'`)
}

func nameLength(text string) int {
	return len(text) - len(strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"))
}
