package target

import (
	"maps"
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxShellLine bounds what is parsed, and so the depth of its nesting.
const maxShellLine = 16 << 10

// builtins do their work in the shell itself: there is no program to see through to.
const builtins = ". : [ alias break cd command continue echo eval exit export false hash kill printf pwd read " +
	"return set shift source test time trap true type ulimit umask unset wait"

// shell sees through "sh -c LINE".
func (c *command) shell(args []string) bool {
	flags, rest := readFlags(args, "")
	if len(rest) != 1 || len(flags) == 0 {
		return false
	}
	last := flags[len(flags)-1].name
	return !strings.HasPrefix(last, "--") && strings.Contains(last, "c") && c.shellLine(rest[0])
}

// shellLine sees through a line that only changes folder, sets variables and
// starts one program. It leaves c as it was for any other line.
func (c *command) shellLine(line string) bool {
	if len(line) > maxShellLine {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	trial := *c
	trial.argv, trial.env = nil, maps.Clone(c.env)
	for _, stmt := range file.Stmts {
		if !trial.statement(stmt) {
			return false
		}
	}
	if len(trial.argv) == 0 {
		return false
	}
	*c = trial
	return true
}

func (c *command) statement(stmt *syntax.Stmt) bool {
	if c.argv != nil || stmt.Negated || stmt.Background || !onlyStderr(stmt.Redirs) {
		return false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && c.statement(cmd.X) && c.statement(cmd.Y)
	case *syntax.DeclClause:
		return cmd.Variant.Value == "export" && c.assign(cmd.Args)
	case *syntax.CallExpr:
		return c.call(cmd)
	}
	return false
}

// onlyStderr reports whether redirections do no more than silence stderr.
func onlyStderr(redirects []*syntax.Redirect) bool {
	for _, r := range redirects {
		if r.N == nil || r.N.Value != "2" || r.Op != syntax.RdrOut || r.Word.Lit() != "/dev/null" {
			return false
		}
	}
	return true
}

func (c *command) call(call *syntax.CallExpr) bool {
	var words []string
	for _, arg := range call.Args {
		word, ok := c.word(arg)
		if !ok {
			return false
		}
		words = append(words, word)
	}
	if len(words) == 2 && words[0] == "cd" {
		c.dir = resolve(words[1], c.dir)
		return true
	}
	if len(words) > 0 && words[0] == "exec" {
		words = words[1:]
	}
	if len(words) == 0 || isListed(words[0], builtins) || strings.HasPrefix(words[0], "-") {
		return false
	}
	c.argv = words
	return c.assign(call.Assigns)
}

func (c *command) assign(assigns []*syntax.Assign) bool {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil || a.Append {
			return false
		}
		value, ok := c.word(a.Value)
		if !ok {
			return false
		}
		c.env[a.Name.Value] = value
	}
	return true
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
			if p.Param != nil && (p.Short || int(p.End().Offset()-p.Pos().Offset()) == len("${}")+len(p.Param.Value)) {
				text, ok = c.lookup(p.Param.Value)
				ok = ok && (quoted || !strings.ContainsAny(text, " \t\n"))
			}
		}
		if !ok {
			return "", false
		}
		b.WriteString(text)
	}
	return b.String(), true
}
