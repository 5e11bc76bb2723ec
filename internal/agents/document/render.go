package document

import (
	"strings"

	"belljar/internal/base/plainjson"
)

// render writes a value on one line. A string that was read from a file of the
// same format keeps its spelling.
func (d *Document) render(n *Node) string {
	if n.Is(String) && n.literal != "" {
		return n.literal
	}
	return d.renderInline(n)
}

func (d *Document) renderInline(n *Node) string {
	switch {
	case n.Is(Null):
		return "null"
	case n.Is(Scalar):
		return n.Text
	case n.Is(String):
		return quote(n.Text)
	}
	items := make([]string, len(n.All()))
	for i, item := range n.All() {
		if items[i] = d.renderInline(item); n.Is(Map) {
			items[i] = d.renderKey(item.Key) + d.separator() + items[i]
		}
	}
	if n.Is(Map) {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (d *Document) renderKey(key string) string {
	if d.format != jsonFormat && key != "" && strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz_") == "" {
		return key
	}
	return quote(key)
}

func (d *Document) separator() string {
	if d.format == tomlFormat {
		return " = "
	}
	return ": "
}

func (d *Document) newline() string {
	if strings.Contains(d.Text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// quote writes a JSON string, which TOML and YAML read the same way.
func quote(text string) string { return plainjson.Quote(text) }

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns where the line at an offset ends, before its line break.
func lineEnd(text string, offset int) int {
	if n := strings.IndexByte(text[offset:], '\n'); n >= 0 {
		return offset + len(strings.TrimSuffix(text[offset:offset+n], "\r"))
	}
	return len(text)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func isBlankOrComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#")
}
