package document

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxYAMLNodes bounds what aliases may multiply a document to.
const maxYAMLNodes = 1 << 19

type yamlBuilder struct {
	text   string
	starts []int // the offset of each line
	nodes  int
	err    error

	line, column, offset int // the last position that was looked up
}

func parseYAML(text string) (*Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		line := 0
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
			_, cause, _ = strings.Cut(cause, ": ")
		}
		return nil, syntaxError(yamlFormat, line, cause)
	}
	if len(doc.Content) == 0 {
		return nil, nil
	}
	b := yamlBuilder{text: text, starts: []int{0}}
	for line := range strings.Lines(text) {
		b.starts = append(b.starts, b.starts[len(b.starts)-1]+len(line))
	}
	return b.node(doc.Content[0], false, 0), b.err
}

// offsetOf turns a node's line and column, which counts characters, into an offset.
func (b *yamlBuilder) offsetOf(y *yaml.Node) int {
	if y.Line != b.line || y.Column < b.column {
		b.line, b.column, b.offset = y.Line, 1, b.starts[max(0, min(y.Line, len(b.starts))-1)]
	}
	for ; b.column < y.Column; b.column++ {
		_, size := utf8.DecodeRuneInString(b.text[b.offset:])
		b.offset += size
	}
	return b.offset
}

func (b *yamlBuilder) node(y *yaml.Node, flow bool, depth int) *Node {
	start := b.offsetOf(y)
	n := &Node{Line: y.Line, lead: start, keyAt: start, start: start, flow: flow}
	switch b.nodes++; {
	case b.err != nil:
	case depth > maxDepth:
		b.err = tooDeep(y.Line)
	case b.nodes > maxYAMLNodes:
		b.err = &SyntaxError{y.Line, fmt.Sprintf("more than the limit of %d values, with its aliases", maxYAMLNodes)}
	case y.Kind == yaml.AliasNode:
		anchored := b.node(y.Alias, flow, depth+1)
		n.Kind, n.Text, n.items = anchored.Kind, anchored.Text, anchored.items
		n.alias, n.end = true, min(len(b.text), start+len("*")+len(y.Value))
	case y.Kind == yaml.ScalarNode:
		b.scalar(n, y)
	default:
		b.collection(n, y, depth)
	}
	return n
}

func (b *yamlBuilder) scalar(n *Node, y *yaml.Node) {
	switch y.ShortTag() {
	case "!!null":
	case "!!str":
		n.Kind, n.Text = String, y.Value
	default:
		n.Kind, n.Text = Scalar, y.Value
	}
	rest := b.text[n.start:]
	written := y.Value
	switch {
	case strings.HasPrefix(rest, `"`):
		written = rest[:quotedLength(rest)]
	case y.Style == yaml.SingleQuotedStyle:
		written = "'" + strings.ReplaceAll(y.Value, "'", "''") + "'"
	}
	// What is folded over lines, tagged or anchored has no known end, and is not edited.
	if strings.HasPrefix(rest, written) {
		n.end, n.literal = n.start+len(written), written
	}
}

func (b *yamlBuilder) collection(n *Node, y *yaml.Node, depth int) {
	flow := y.Style&yaml.FlowStyle != 0
	if n.Kind = List; y.Kind == yaml.MappingNode {
		n.Kind = Map
	}
	var merged []*Node
	end := n.start + 1
	for i := 0; i < len(y.Content); i++ {
		key := y.Content[i]
		lead := b.offsetOf(key)
		if n.Kind == Map {
			i++
		}
		item := b.node(y.Content[i], flow, depth+1)
		end = item.end
		if n.Kind == Map {
			item.Key, item.Line, item.lead, item.keyAt = key.Value, key.Line, lead, lead
		}
		if key.ShortTag() == "!!merge" {
			merged = append(merged, mergedMembers(item)...)
		} else {
			n.items = append(n.items, item)
		}
	}
	if n.Kind == Map {
		n.items = lastWins(append(merged, n.items...))
	}
	if n.end = end; flow && end > 0 {
		rest := strings.TrimLeft(b.text[min(end, len(b.text)):], " \t\r\n,")
		if n.end = 0; strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "}") {
			n.end = len(b.text) - len(rest) + 1
		}
	}
}

// mergedMembers returns what a "<<" key brings in, the winner of each key last.
func mergedMembers(from *Node) []*Node {
	sources := []*Node{from}
	if from.Is(List) {
		sources = from.items
	}
	var members []*Node
	for i := len(sources) - 1; i >= 0; i-- {
		for _, member := range sources[i].items {
			member.merged = true
			members = append(members, member)
		}
	}
	return members
}
