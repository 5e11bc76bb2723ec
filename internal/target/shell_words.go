package target

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"belljar/internal/base/fileio"
	"belljar/internal/base/words"
)

// words expands a command's words, and reports whether all were simple enough.
func (c *command) words(args []*syntax.Word) ([]string, bool) {
	var argv []string
	for _, arg := range args {
		if c.wrapper != nil && words.Listed(`"$@" $@ "${@}" $*`, sourceText(arg)) {
			argv = append(argv, c.wrapper.args...)
			continue
		}
		word, ok := c.word(arg)
		if !ok {
			return nil, false
		}
		argv = append(argv, word)
	}
	return argv, true
}

func sourceText(node syntax.Node) string {
	var b strings.Builder
	_ = syntax.NewPrinter().Print(&b, node)
	return b.String()
}

// word expands quotes, a leading ~ and known variables; anything else is too complex.
func (c *command) word(w *syntax.Word) (string, bool) {
	text, ok := c.parts(w.Parts, false)
	if lit, bare := w.Parts[0].(*syntax.Lit); bare && strings.HasPrefix(lit.Value, "~") {
		home, err := os.UserHomeDir()
		return home + text[min(1, len(text)):], ok && err == nil && (text == "~" || strings.HasPrefix(text, "~/"))
	}
	return text, ok
}

func (c *command) parts(parts []syntax.WordPart, quoted bool) (string, bool) {
	var b strings.Builder
	for _, part := range parts {
		text, ok := "", false
		switch p := part.(type) {
		case *syntax.Lit:
			text = p.Value
			ok = !strings.Contains(text, `\`) && (quoted || !strings.ContainsAny(text, "*?[{") || strings.Contains(text, "://"))
		case *syntax.SglQuoted:
			text, ok = p.Value, !p.Dollar
		case *syntax.DblQuoted:
			text, ok = c.parts(p.Parts, true)
		case *syntax.ParamExp:
			text, ok = c.parameter(p)
			ok = ok && (quoted || !strings.ContainsAny(text, " \t\n"))
		case *syntax.CmdSubst:
			text, ok = c.substitution(p)
			ok = ok && (quoted || !strings.ContainsAny(text, " \t\n"))
		}
		// Variables that double each other would grow without bound.
		if b.WriteString(text); !ok || b.Len() > maxShellLine {
			return "", false
		}
	}
	return b.String(), true
}

func (c *command) parameter(p *syntax.ParamExp) (string, bool) {
	name := strings.TrimSuffix(strings.TrimPrefix(sourceText(p)[1:], "{"), "}")
	if w := c.wrapper; w != nil {
		if value, ok := w.vars[name]; ok {
			return value, true
		}
		if words.Listed("0 BASH_SOURCE BASH_SOURCE[0]", name) {
			return w.path, true
		}
	}
	if !consistsOf(name, "_") {
		return "", false
	}
	return c.lookup(name)
}

// substitution works out the few commands with which a wrapper finds its own folder.
func (c *command) substitution(s *syntax.CmdSubst) (string, bool) {
	if c.wrapper == nil || len(s.Stmts) != 1 {
		return "", false
	}
	call := func(stmt *syntax.Stmt) []string {
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Assigns) == 0 && isSimple(stmt) {
			argv, _ := c.words(call.Args)
			return slices.DeleteFunc(argv, func(word string) bool { return word == "--" })
		}
		return nil
	}
	if both, ok := s.Stmts[0].Cmd.(*syntax.BinaryCmd); ok {
		cd := call(both.X)
		if both.Op != syntax.AndStmt || !isSimple(s.Stmts[0]) || len(cd) != 2 || cd[0] != "cd" ||
			!slices.Equal(call(both.Y), []string{"pwd"}) {
			return "", false
		}
		return resolve(cd[1], c.dir), true
	}
	switch argv := call(s.Stmts[0]); {
	case len(argv) == 2 && argv[0] == "dirname":
		return filepath.Dir(argv[1]), true
	case len(argv) == 2 && argv[0] == "realpath", len(argv) == 3 && argv[0] == "readlink" && argv[1] == "-f":
		return fileio.Real(resolve(argv[len(argv)-1], c.dir)), true
	}
	return "", false
}

// Join writes a command line, and quotes each word that a shell would split. Variables and wildcards stay
// unquoted, so a word that must not be expanded needs shellcalls.Quote.
func Join(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\n'\"|&;<>()`") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
