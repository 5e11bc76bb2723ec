package document

import (
	"errors"
	"slices"
	"strings"
)

// ErrLayout is returned for an edit that could not be made without changing something else.
var ErrLayout = errors.New("it is written in a way that cannot be edited safely (an anchor, " +
	"a folded line or a repeated key)")

// Set gives the key at the end of a path a value. A new key goes after the
// sibling named by after, or else after the last one that stands on a line.
func (d *Document) Set(path []string, value *Node, after string) (*Document, error) {
	parent, key := d.Root.Get(path[:len(path)-1]...), path[len(path)-1]
	if old := parent.Get(key); old != nil && !old.merged {
		if old.end == 0 || old.start == 0 {
			return nil, ErrLayout
		}
		written := d.render(value)
		if old.start == old.end {
			written = " " + written
		}
		return d.checked(d.Text[:old.start]+written+d.Text[old.end:], path, value)
	}
	if !parent.Is(Map) {
		return nil, ErrLayout
	}
	if len(parent.All()) == 0 && len(path) > 1 {
		member := *value
		member.Key = key
		return d.Set(path[:len(path)-1], &Node{Kind: Map, items: []*Node{&member}}, "")
	}
	for _, sibling := range slices.Backward(append(slices.Clone(parent.All()), parent.Get(after))) {
		if sibling != nil && !sibling.merged && sibling.end > 0 && sibling.start > 0 {
			return d.checked(d.added(sibling, key, value), path, value)
		}
	}
	return nil, ErrLayout
}

// added returns the text with a member after its sibling, laid out like it.
func (d *Document) added(sibling *Node, key string, value *Node) string {
	member := d.Text[sibling.lead:sibling.keyAt] + d.renderKey(key) + d.separator() + d.render(value)
	before := d.Text[lineStart(d.Text, sibling.lead):sibling.lead]
	newLine := d.newline() + strings.ReplaceAll(before, "-", " ")
	end := lineEnd(d.Text, sibling.end)
	switch rest, comma := strings.CutPrefix(d.Text[sibling.end:end], ","); {
	case !sibling.flow:
		return d.Text[:end] + newLine + member + d.Text[end:]
	case !isBlank(before):
		return d.Text[:sibling.end] + ", " + member + d.Text[sibling.end:]
	case !isBlankOrComment(rest):
		return d.Text[:sibling.end] + "," + newLine + member + d.Text[sibling.end:]
	case comma:
		return d.Text[:end] + newLine + member + "," + d.Text[end:]
	default:
		return d.Text[:sibling.end] + "," + rest + newLine + member + d.Text[end:]
	}
}

// Delete removes the key at the end of a path, if it is there.
func (d *Document) Delete(path []string) (*Document, error) {
	parent := d.Root.Get(path[:len(path)-1]...)
	at := parent.index(path[len(path)-1])
	if at < 0 {
		return d, nil
	}
	n := parent.All()[at]
	if n.end == 0 || n.merged {
		return nil, ErrLayout
	}
	from, to := n.lead, n.end
	rest := strings.TrimLeft(d.Text[to:], " \t\r\n")
	comma := n.flow && strings.HasPrefix(rest, ",")
	if comma {
		to = len(d.Text) - len(rest) + 1
	}
	start, end := lineStart(d.Text, from), lineEnd(d.Text, to)
	switch {
	case isBlank(d.Text[start:from]) && start > 0 && isBlank(d.Text[to:end]):
		from, to = len(strings.TrimSuffix(d.Text[:start-1], "\r")), end
	case !n.flow && !isBlank(d.Text[start:from]):
		// The first key of a list's item shares its line with the dash.
		to = len(d.Text) - len(strings.TrimLeft(d.Text[to:], " \t\r\n"))
	case comma || !n.flow:
		to = len(d.Text) - len(strings.TrimLeft(d.Text[to:], " \t"))
	default:
		from = len(strings.TrimRight(d.Text[:from], " \t"))
	}
	head := d.Text[:from]
	if n.flow && !comma && at > 0 {
		if previous := parent.All()[at-1].end; previous < from {
			head = head[:previous] + strings.Replace(head[previous:], ",", "", 1)
		}
	}
	return d.checked(head+d.Text[to:], path, nil)
}

// Prepend puts strings at the front of the list at a path, making the list if need be.
func (d *Document) Prepend(path, values []string, after string) (*Document, error) {
	list, want := d.Root.Get(path...), NewList(values...)
	want.Add(list.All()...)
	if !editable(list) {
		return d.Set(path, want, after)
	}
	first := list.All()[0]
	gap := d.Text[lineStart(d.Text, first.start):first.start]
	switch {
	case !first.flow:
		gap = d.newline() + gap
	case isBlank(gap):
		gap = "," + d.newline() + gap
	default:
		gap = ", "
	}
	var b strings.Builder
	for _, value := range values {
		b.WriteString(quote(value) + gap)
	}
	return d.checked(d.Text[:first.start]+b.String()+d.Text[first.start:], path, want)
}

// DropFirst removes the first n items of the list at a path.
func (d *Document) DropFirst(path []string, n int) (*Document, error) {
	list := d.Root.Get(path...)
	want := &Node{Kind: List, items: list.All()[n:]}
	if !editable(list) || len(want.All()) == 0 {
		return d.Set(path, want, "")
	}
	return d.checked(d.Text[:list.All()[0].start]+d.Text[want.All()[0].start:], path, want)
}

// editable reports whether a list's items are written in the list itself.
func editable(list *Node) bool {
	return list.Is(List) && len(list.All()) > 0 && !list.alias && !list.merged &&
		!slices.ContainsFunc(list.All(), func(item *Node) bool { return item.start == 0 })
}

// checked parses the edited text, and accepts it only if the value at path,
// and nothing else, has changed.
func (d *Document) checked(text string, path []string, want *Node) (*Document, error) {
	edited := &Document{Text: text, format: d.format, encoding: d.encoding}
	if edited.parse() != nil || !Equal(edited.Root.Get(path...), want) || !equalBeside(d.Root, edited.Root, path) {
		return nil, ErrLayout
	}
	return edited, nil
}

func equalBeside(a, b *Node, path []string) bool {
	if len(path) == 0 {
		return true
	}
	without := func(n *Node) *Node {
		rest := &Node{Kind: Map, items: slices.Clone(n.All())}
		if at := n.index(path[0]); at >= 0 {
			rest.items = slices.Delete(rest.items, at, at+1)
		}
		return rest
	}
	return Equal(without(a), without(b)) && equalBeside(a.Get(path[0]), b.Get(path[0]), path[1:])
}
