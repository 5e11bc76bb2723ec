package document

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

func parseJSON(text string) (*Node, error) {
	b := lines{text: text}
	empty, deep := surveyJSON(text)
	if empty {
		return nil, nil
	}
	if deep >= 0 {
		return nil, tooDeep(b.at(deep))
	}
	if !gjson.Valid(text) {
		// Spaces take the place of comments and last commas. A comment on the last line needs its line's end.
		plain, err := hujson.Standardize(append([]byte(text), '\n'))
		if err != nil {
			var line, column int
			_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
			return nil, syntaxError(jsonFormat, min(line, b.at(len(strings.TrimSpace(text)))),
				jsonCause(errors.Unwrap(err).Error()))
		}
		text = string(plain)
	}
	root := gjson.Parse(strings.TrimRight(text, " \t\r\n"))
	return jsonNode(root, root.Index, &b), nil
}

// jsonCause says in a user's words what the parser met.
func jsonCause(message string) string {
	switch {
	case strings.Contains(message, "EOF"):
		return "it ends too early; a bracket or quote is not closed"
	case strings.Contains(message, "expecting ','"):
		return "a comma or closing bracket is missing"
	case strings.HasPrefix(message, "invalid literal"):
		return "text without quotes, or with a line break or single backslash in it"
	case strings.HasPrefix(message, "invalid character"):
		return "a stray character" + message[strings.LastIndexByte(message, '\'')+1:]
	}
	return message
}

// surveyJSON reports whether text holds only comments, and the offset at which
// it nests too deeply for a recursive parser, or -1.
func surveyJSON(text string) (empty bool, deep int) {
	empty = true
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			if n := commentLength(text[i:]); n > 0 {
				i += n - 1
				continue
			}
		case '"':
			i += quotedLength(text[i:]) - 1
		case '[', '{':
			if depth++; depth > maxDepth {
				return false, i
			}
		case ']', '}':
			depth--
		}
		empty = false
	}
	return empty, -1
}

// commentLength measures the JSON comment at the start of text, if there is one.
func commentLength(text string) int {
	if strings.HasPrefix(text, "//") {
		return lineEnd(text, 0)
	}
	if rest, ok := strings.CutPrefix(text, "/*"); ok {
		if end := strings.Index(rest, "*/"); end >= 0 {
			return end + len("/**/")
		}
		return len(text)
	}
	return 0
}

// quotedLength measures the double-quoted string at the start of text.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// unreadJSON is a list or map whose items are read when they are first asked for.
type unreadJSON struct {
	gjson.Result
	lines lines // at its start
	once  sync.Once
	read  []*Node
}

func (u *unreadJSON) items() []*Node {
	u.once.Do(func() {
		isMap := u.IsObject()
		u.ForEach(func(key, value gjson.Result) bool {
			lead := value.Index
			if isMap {
				lead = key.Index
			}
			n := jsonNode(value, lead, &u.lines)
			n.Key, u.read = key.Str, append(u.read, n)
			return true
		})
		if isMap {
			u.read = lastWins(u.read)
		}
	})
	return u.read
}

func jsonNode(v gjson.Result, lead int, lines *lines) *Node {
	n := &Node{Line: lines.at(lead), lead: lead, keyAt: lead, start: v.Index, end: v.Index + len(v.Raw), flow: true}
	switch {
	case v.IsObject():
		n.Kind, n.unread = Map, &unreadJSON{Result: v, lines: *lines}
	case v.IsArray():
		n.Kind, n.unread = List, &unreadJSON{Result: v, lines: *lines}
	case v.Type == gjson.String:
		n.Kind, n.Text, n.literal = String, v.Str, v.Raw
	case v.Type != gjson.Null:
		n.Kind, n.Text = Scalar, v.Raw
	}
	return n
}
