package document

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlKey struct {
	table *Node
	name  string
}

type tomlBuilder struct {
	lines
	members map[tomlKey]*Node
	opened  map[*Node]bool // tables that have had their header
	err     error
}

func parseTOML(text string) (*Node, error) {
	b := tomlBuilder{lines: lines{text: text}, members: map[tomlKey]*Node{}, opened: map[*Node]bool{}}
	var p unstable.Parser
	p.Reset([]byte(text))
	root := &Node{Kind: Map, Line: 1}
	for table := root; b.err == nil && p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.KeyValue:
			table.end = b.keyValue(table, e, 0).end
		case unstable.Table, unstable.ArrayTable:
			table = b.header(root, e)
		}
	}
	if err, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		offset := max(0, min(len(text), cap(p.Data())-cap(err.Highlight)))
		cause, _, _ := strings.Cut(err.Message, "U+")
		cause, _, _ = strings.Cut(cause, " but got")
		return nil, syntaxError(tomlFormat, b.at(offset), cause)
	}
	return root, errors.Join(b.err, p.Error())
}

// member follows a dotted key from a table, making the tables on its way, and
// returns what its last part names.
func (b *tomlBuilder) member(table *Node, e *unstable.Node) (n *Node, keyEnd int, isNew bool) {
	n = table
	depth := 0
	for parts := e.Key(); parts.Next(); depth++ {
		part := parts.Node()
		offset := int(part.Raw.Offset)
		if n.Is(List) && len(n.items) > 0 {
			n = n.items[len(n.items)-1]
		}
		if !n.Is(Map) {
			b.fail(offset)
		} else if depth > maxDepth {
			b.err = tooDeep(b.at(offset))
		}
		key := tomlKey{n, string(part.Data)}
		if isNew = b.members[key] == nil; isNew {
			b.members[key] = &Node{Kind: Map, Key: key.name, Line: b.at(offset), keyAt: offset}
			n.items = append(n.items, b.members[key])
		}
		n, keyEnd = b.members[key], offset+int(part.Raw.Length)
	}
	return n, keyEnd, isNew
}

func (b *tomlBuilder) fail(offset int) {
	if b.err == nil {
		b.err = syntaxError(tomlFormat, b.at(offset), "a key or table is defined twice")
	}
}

func (b *tomlBuilder) header(root *Node, e *unstable.Node) *Node {
	n, keyEnd, isNew := b.member(root, e)
	if e.Kind == unstable.ArrayTable && (isNew || n.Is(List)) {
		item := &Node{Kind: Map}
		n.Kind, n.items = List, append(n.items, item)
		n = item
	}
	if b.opened[n] || !n.Is(Map) {
		b.fail(keyEnd)
	}
	b.opened[n] = true
	n.Line, n.lead, n.end = b.at(keyEnd), lineStart(b.text, keyEnd), lineEnd(b.text, keyEnd)
	return n
}

func (b *tomlBuilder) keyValue(table *Node, e *unstable.Node, depth int) *Node {
	n, keyEnd, isNew := b.member(table, e)
	if !isNew {
		b.fail(keyEnd)
		return n
	}
	b.value(n, e.Value(), depth)
	n.lead, n.end, n.flow = int(e.Raw.Offset), int(e.Raw.Offset+e.Raw.Length), depth > 0
	n.start = n.end - len(strings.TrimLeft(b.text[keyEnd:n.end], " \t="))
	return n
}

func (b *tomlBuilder) value(n *Node, v *unstable.Node, depth int) {
	if depth > maxDepth {
		b.err = tooDeep(n.Line)
		return
	}
	switch v.Kind {
	case unstable.InlineTable:
		n.Kind, b.opened[n] = Map, true
		for members := v.Children(); members.Next(); {
			b.keyValue(n, members.Node(), depth+1)
		}
	case unstable.Array:
		n.Kind = List
		for items := v.Children(); items.Next(); {
			item := &Node{Line: n.Line, flow: true}
			if raw := items.Node().Raw; raw.Length > 0 {
				item.lead, item.start, item.end = int(raw.Offset), int(raw.Offset), int(raw.Offset+raw.Length)
				item.Line = b.at(item.start)
			}
			b.value(item, items.Node(), depth+1)
			n.items = append(n.items, item)
		}
	case unstable.String:
		n.Kind, n.Text, n.literal = String, string(v.Data), b.text[v.Raw.Offset:v.Raw.Offset+v.Raw.Length]
	default:
		n.Kind, n.Text = Scalar, string(v.Data)
	}
}
