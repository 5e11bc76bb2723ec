package trace

import (
	"path"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/source/ir"
)

const maxNames = 100_000 // of variables, hosts and programs, repeats included

func (t *tracer) noteName(list *[]string, name string, m *module) {
	if !m.test && len(*list) < maxNames && name != "" && len(name) < 200 && !t.inLibrary(m) {
		*list = append(*list, name)
	}
}

// inLibrary reports whether the function being run is vendored.
func (t *tracer) inLibrary(m *module) bool {
	if f := t.frame.function; f != nil && f.fn.scope.module == m {
		return m.vendored(f.fn.node.Pos)
	}
	return m.unit.Role == Vendored
}

// noteLiteral looks at a string for an address or a token.
func (t *tracer) noteLiteral(n *ir.Node, m *module) {
	if t.repeating || m.data || len(n.Text) < 10 || len(n.Text) > 4096 || m.vendored(n.Pos) {
		return
	}
	if strings.HasPrefix(n.Text, "http") || strings.HasPrefix(n.Text, "ws") {
		t.noteName(&t.hosts, hostOf(n.Text), m)
	}
	if isToken(n.Text) {
		t.record(evidence.SinkSecret, &call{module: m, pos: n.Pos}, "")
	}
}

// isToken reports whether text is a well-known kind of token, and no placeholder for one.
func isToken(text string) bool {
	if strings.HasPrefix(text, "-----BEGIN") {
		return strings.Contains(text, "PRIVATE KEY-----") && len(text) > 200
	}
	text = strings.TrimPrefix(text, "Bearer ")
	if len(text) < 20 || len(text) > 300 || strings.ContainsAny(text, " /<{") || !strings.ContainsAny(text, "0123456789") {
		return false
	}
	return secret.Issuers("", text) != nil &&
		!words.ContainsAny(strings.ToLower(text), "example", "xxxx", "your", "0000", "1234", "test")
}

func (t *tracer) noteProgram(line string, m *module) {
	program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	if program = path.Base(program); program != "." && !hasHole(program) && !strings.ContainsAny(program, "\"'$(\\\n") {
		t.noteName(&t.programs, program, m)
	}
}

// hostOf returns the host of the first address in text, if it is spelled out.
func hostOf(text string) string {
	_, rest, _ := strings.Cut(text, "//")
	if end := strings.IndexAny(rest, "/?# \"'"); end >= 0 {
		rest = rest[:end]
	}
	host, _, _ := strings.Cut(strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:]), ":")
	if host = strings.TrimRight(host, holes); strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" ||
		!strings.Contains(strings.Trim(host, "."), ".") && host != "localhost" {
		return ""
	}
	return host
}
