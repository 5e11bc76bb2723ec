package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"belljar/internal/source/ir"
)

type tokenKind uint8

const (
	tNone tokenKind = iota
	tName
	tNumber
	tString // with its prefix and quotes
	tRegexp
	tPunct
	tDoc      // a Rust doc comment
	tTemplate // opens a template or f-string, which holds tPart and tHole
	tPart
	tHole   // opens an expression in a template
	tIndent // opens an indented block
	tEnd    // closes tTemplate, tHole, tIndent or a bracket that was left open
)

type token struct {
	kind    tokenKind
	newLine bool // first on its line; in Python, first on a logical line
	opens   bool
	pos     int32
	extent  int32 // where it ends; for one that opens a group, the index of the token that closes it
}

// match returns the index of the token that closes this one's group, or 0.
func (t token) match() int {
	if t.opens {
		return int(t.extent)
	}
	return 0
}

func (t token) end() int32 {
	switch {
	case !t.opens:
		return t.extent
	case t.kind == tPunct:
		return t.pos + 1
	}
	return t.pos
}

// lexer splits JavaScript, TypeScript, Python and Rust into tokens, and pairs
// the brackets, so that the parser can step over any group at no cost.
type lexer struct {
	file      *ir.File
	src       string
	from, at  int
	limit     int // of tokens
	tokens    []token
	open      []int32 // tokens that are not closed yet
	indents   []int
	templates int // how many templates are open
	newLine   bool
}

// lex starts at an offset, and stops at the end of a statement when it nears the limit on tokens.
func lex(file *ir.File, from, limit int) []token {
	l := &lexer{file: file, src: file.Source, at: from, from: from, limit: max(limit, 1), newLine: true}
	l.tokens = make([]token, 0, min((len(l.src)-from)/4, 1<<16)+8)
	if from == 0 && strings.HasPrefix(l.src, "#!") && !strings.HasPrefix(l.src, "#![") {
		l.at = l.lineEnd()
	} else if from == 0 && strings.HasPrefix(l.src, "\ufeff") {
		l.at = len("\ufeff")
	}
	for l.skipSpace(); l.at < len(l.src) && !l.shouldStop(); l.skipSpace() {
		l.token()
	}
	if l.at < len(file.Source) {
		file.Rest = int32(l.at)
	}
	l.closeTo(0)
	return l.tokens
}

// shouldStop looks for a place between two statements, at first only outside all brackets.
func (l *lexer) shouldStop() bool {
	left := l.limit - len(l.tokens)
	if left >= l.limit/32 || len(l.tokens) == 0 {
		return false
	}
	return (l.newLine || l.peek(-1) == ';') && (len(l.open) == 0 || left < l.limit/64)
}

func (l *lexer) emit(kind tokenKind, length int) {
	end := min(l.at+length, len(l.src))
	if n := len(l.tokens); n == cap(l.tokens) { // grow once, to what the rest will need at this density
		rest := n * (len(l.src) - l.at) / (l.at - l.from + 1)
		l.tokens = slices.Grow(l.tokens, n/16+16+max(0, min(rest, l.limit-n)))
	}
	l.tokens = append(l.tokens, token{kind: kind, newLine: l.newLine, pos: int32(l.at), extent: int32(end)})
	l.at, l.newLine = end, false
	if len(l.tokens) > l.limit { // no good place came, so the piece ends here
		l.src = l.src[:end]
	}
}

func (l *lexer) push(kind tokenKind, length int) {
	l.open = append(l.open, int32(len(l.tokens)))
	l.emit(kind, length)
	l.tokens[len(l.tokens)-1].opens = true
	l.tokens[len(l.tokens)-1].extent = 0
}

func (l *lexer) pop(kind tokenKind, length int) {
	last := len(l.open) - 1
	l.tokens[l.open[last]].extent = int32(len(l.tokens))
	l.open = l.open[:last]
	l.emit(kind, length)
}

// closeTo closes all but the outermost depth groups.
func (l *lexer) closeTo(depth int) {
	for len(l.open) > depth {
		if l.tokens[l.open[len(l.open)-1]].kind != tIndent {
			l.file.Damaged = true
		}
		l.pop(tEnd, 0)
	}
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.src) {
		return l.src[l.at+ahead]
	}
	return 0
}

// lineEnd returns where the line ends. In JavaScript, U+2028 and U+2029 also end one, though few editors show
// them.
func (l *lexer) lineEnd() int {
	for i := l.at; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\n', c == '\r':
			return i
		case c == "\u2028"[0] && l.file.Language.Script() &&
			(strings.HasPrefix(l.src[i:], "\u2028") || strings.HasPrefix(l.src[i:], "\u2029")):
			return i
		}
	}
	return len(l.src)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

// word returns the length of the run of letters and digits that starts from bytes ahead.
func (l *lexer) word(from int) int {
	for c := l.peek(from); isLetter(c) || isDigit(c); c = l.peek(from) {
		if c >= utf8.RuneSelf && wideSpace(l.src[l.at+from:]) > 0 {
			break
		}
		from++
	}
	return from
}

// number returns the length of the number that starts here.
func (l *lexer) number() int {
	n := l.word(1)
	// Rust's a.0.1 is two fields of tuples, but 0..1.5 ends in a fraction.
	isField := l.file.Language == ir.Rust && l.at > 1 && l.peek(-1) == '.' && l.peek(-2) != '.'
	if l.peek(n) == '.' && isDigit(l.peek(n+1)) && !isField {
		n = l.word(n + 1)
	}
	hasExponent := l.peek(n-1)|0x20 == 'e' && isDigit(l.peek(n-2)) && l.peek(1)|0x20 != 'x'
	if hasExponent && (l.peek(n) == '-' || l.peek(n) == '+') && isDigit(l.peek(n+1)) {
		n = l.word(n + 1)
	}
	return n
}

func (l *lexer) token() {
	script := l.file.Language.Script()
	switch c := l.src[l.at]; {
	case isLetter(c), c == '#' && script:
		if n := l.word(1); script || !l.prefixedString(n) {
			l.emit(tName, n)
		}
	case isDigit(c), c == '.' && isDigit(l.peek(1)) && l.file.Language != ir.Rust:
		l.emit(tNumber, l.number())
	case c == '\'' && l.file.Language == ir.Rust && isLetter(l.peek(1)) && l.peek(l.word(1)) != '\'':
		l.at += l.word(1) // a lifetime or a label
	case c == '"', c == '\'':
		l.quoted(0)
	case c == '`' && script:
		l.template(1, "`", "${")
	case c == '/' && script && l.regexp():
	case c == '(', c == '[', c == '{':
		l.push(tPunct, 1)
	case c == ')', c == ']', c == '}':
		l.closeBracket("([{"[strings.IndexByte(")]}", c)])
	default:
		l.emit(tPunct, operatorLength(l.src[l.at:]))
	}
}

// closeBracket tolerates up to three brackets that were left open, and drops a closing one that matches none.
func (l *lexer) closeBracket(opening byte) {
	for depth := len(l.open) - 1; depth >= max(0, len(l.open)-4); depth-- {
		t := l.tokens[l.open[depth]]
		if t.kind != tPunct {
			break
		}
		if l.src[t.pos] == opening {
			l.closeTo(depth + 1)
			l.pop(tPunct, 1)
			return
		}
	}
	l.file.Damaged = true
	l.at++
}

// operatorLength never joins > with what follows, since >> may close two lists of type arguments.
func operatorLength(s string) int {
	if len(s) < 2 || s[0] == ',' || s[0] == ';' || isLetter(s[1]) {
		return 1
	}
	switch s[:min(3, len(s))] {
	case "===", "!==", "...", "..=", "**=", "<<=", "&&=", "||=", "??=", "//=":
		return 3
	}
	switch s[:min(2, len(s))] {
	case "?.":
		if len(s) > 2 && isDigit(s[2]) {
			return 1
		}
		return 2
	case "==", "!=", "<=", "=>", "->", "::", ":=", "&&", "||", "??", "++", "--", "**", "//", "<<", "..",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return 2
	}
	return 1
}
