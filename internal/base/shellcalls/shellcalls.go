// Package shellcalls lists the programs that a shell script would start, without running it.
package shellcalls

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"belljar/internal/base/words"
)

const (
	maxScript = 1 << 20
	maxDepth  = 4 // of scripts within scripts, as in sh -c
	// maxBrackets keeps the parser's recursion shallow.
	maxBrackets = 200
)

// Call is one simple command.
type Call struct {
	// Argv has its words without their quotes, and without wrappers such as sudo. Expansions stand as they were written.
	Argv []string
	Line int
	// Fed are the calls whose output it gets on its input, and Expands those whose output goes into its words.
	Fed, Expands []*Call
	// Redirects are the files to and from which it is redirected.
	Redirects []string
}

// Program returns the name of what it starts.
func (c *Call) Program() string { return path.Base(c.Argv[0]) }

// String joins its words.
func (c *Call) String() string { return strings.Join(c.Argv, " ") }

// Of returns the calls of a script in order. What cannot be parsed as a whole is read a line at a time.
func Of(script string) []*Call { return parse(script[:min(len(script), maxScript)], 0, 0) }

func parse(script string, firstLine, depth int) []*Call {
	if depth > maxDepth {
		return nil
	}
	if file := syntaxOf(script); file != nil {
		r := reader{script: script, firstLine: firstLine, depth: depth}
		r.statements(file.Stmts, nil)
		return r.calls
	}
	if !strings.Contains(strings.TrimSpace(script), "\n") {
		return nil
	}
	var calls []*Call
	for i, line := range strings.Split(strings.ReplaceAll(script, "\\\n", " "), "\n") {
		calls = append(calls, parse(line, firstLine+i, depth)...)
	}
	return calls
}

// IsValid reports whether a shell could parse the script.
func IsValid(script string) bool { return syntaxOf(script) != nil }

func syntaxOf(script string) *syntax.File {
	open := 0
	for i := range len(script) {
		switch script[i] {
		case '(', '{', '[':
			if open++; open > maxBrackets {
				return nil
			}
		case ')', '}', ']':
			open = max(0, open-1)
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return file
}

type reader struct {
	script           string
	firstLine, depth int
	calls            []*Call
}

// maxLinked bounds Fed, which would otherwise grow with the square of a pipeline's length.
const maxLinked = 16

// statements reads a list, and returns its calls.
func (r *reader) statements(list []*syntax.Stmt, fed []*Call) []*Call {
	from := len(r.calls)
	for _, s := range list {
		r.statement(s, fed)
	}
	if from == len(r.calls) {
		return nil
	}
	return slices.Clip(r.calls[max(from, len(r.calls)-maxLinked):])
}

func (r *reader) statement(s *syntax.Stmt, fed []*Call) {
	var files []string
	for _, redirect := range s.Redirs {
		fed = append(slices.Clip(fed), r.within(redirect)...)
		if redirect.Hdoc == nil {
			files = append(files, r.word(redirect.Word.Parts))
		}
	}
	switch cmd := s.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		if left := r.statements([]*syntax.Stmt{cmd.X}, fed); cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			fed = left
		}
		r.statement(cmd.Y, fed)
	case *syntax.CallExpr:
		call := &Call{Line: r.firstLine + int(s.Pos().Line()), Fed: fed, Expands: r.within(cmd), Redirects: files}
		for _, w := range cmd.Args {
			call.Argv = append(call.Argv, r.word(w.Parts))
		}
		if call.Argv = Unwrap(call.Argv); len(call.Argv) == 0 {
			return
		}
		r.calls = append(r.calls, call)
		if script := inlineScript(call.Argv); script != "" && call.Expands == nil {
			r.calls = append(r.calls, parse(script, call.Line-1, r.depth+1)...)
		}
	default:
		syntax.Walk(cmd, func(n syntax.Node) bool {
			inner, isStatement := n.(*syntax.Stmt)
			if isStatement {
				r.statement(inner, fed)
			}
			return !isStatement
		})
	}
}

// inlineScript returns what a shell is given with -c, which may stand in a group of options such as -lc.
func inlineScript(argv []string) string {
	for i := 1; IsShell(path.Base(argv[0])) && i+1 < len(argv); i++ {
		letters, isOption := strings.CutPrefix(argv[i], "-")
		switch {
		case isOption && !strings.HasPrefix(letters, "-") && strings.Contains(letters, "c"):
			return argv[i+1]
		case path.Ext(argv[i]) == ".sh":
			return "" // a script's file, whose own options follow
		}
	}
	return ""
}

// within reads the commands that are substituted in a node.
func (r *reader) within(node syntax.Node) []*Call {
	var inner []*syntax.Stmt
	syntax.Walk(node, func(n syntax.Node) bool {
		s, isStatement := n.(*syntax.Stmt)
		if isStatement {
			inner = append(inner, s)
		}
		return !isStatement
	})
	return r.statements(inner, nil)
}

func (r *reader) word(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(r.word(part.Parts))
		default:
			end := min(int(part.End().Offset()), len(r.script))
			b.WriteString(r.script[min(int(part.Pos().Offset()), end):end])
		}
	}
	return b.String()
}

// IsShell reports whether a program's name is that of a POSIX shell.
func IsShell(program string) bool { return words.Listed("sh bash zsh dash ksh ash", program) }

// IsInterpreter reports whether a program runs the code that it is given.
func IsInterpreter(program string) bool {
	return IsShell(program) ||
		words.Listed("python node deno bun perl ruby php osascript pwsh powershell eval source",
			strings.TrimRight(program, "0123456789.")) ||
		program == "."
}

// Quote returns a text as one word of a shell, in which nothing is expanded.
func Quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(text) + "'"
}
