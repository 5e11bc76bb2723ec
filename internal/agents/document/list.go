package document

import (
	"slices"
	"strings"
)

// AddLine puts a string at the front of the bracketed list at a path, making
// the list if need be. line spells it, with its comma and maybe a comment.
func (d *Document) AddLine(path []string, value, line string) (_ *Document, err error) {
	if d.Root.Get(path...) == nil {
		if d, err = d.Set(path, NewList(), ""); err != nil {
			return nil, err
		}
	}
	list, want := d.Root.Get(path...), NewList(value)
	if !list.Is(List) || !strings.HasPrefix(d.Text[list.start:], "[") {
		return nil, ErrLayout
	}
	want.Add(list.All()...)
	at := list.start + 1
	if end := lineEnd(d.Text, at); isBlankOrComment(d.Text[at:end]) {
		at = end
	} else {
		line += d.newline()
	}
	return d.checked(d.Text[:at]+d.newline()+line+d.Text[at:], path, want)
}

// DropItem removes one item of the bracketed list at a path, and its line if it has that to itself.
func (d *Document) DropItem(path []string, i int) (*Document, error) {
	list := d.Root.Get(path...)
	if !editable(list) || !list.All()[i].flow {
		return nil, ErrLayout
	}
	from, to := list.All()[i].start, list.All()[i].end
	if rest, comma := strings.CutPrefix(strings.TrimLeft(d.Text[to:], " \t\r\n"), ","); comma {
		to = len(d.Text) - len(rest)
	}
	if start, end := lineStart(d.Text, from), lineEnd(d.Text, to); isBlank(d.Text[start:from]) &&
		isBlankOrComment(d.Text[to:end]) {
		from, to = lineEnd(d.Text, lineStart(d.Text, max(0, start-1))), end
	}
	return d.checked(d.Text[:from]+d.Text[to:], path, &Node{
		Kind: List, items: slices.Delete(slices.Clone(list.All()), i, i+1),
	})
}
