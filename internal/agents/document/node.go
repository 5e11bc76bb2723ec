package document

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value. Scalar is a number, a boolean or a date.
const (
	Null Kind = iota
	Scalar
	String
	List
	Map
)

// Node is one value. Its methods treat a nil Node as null.
type Node struct {
	Kind Kind
	Key  string // its key, in a Map
	Text string // a String's value; a Scalar as it is written
	Line int

	// items are those of a List or Map, in the file's order. In JSON they are unread instead: most of a
	// large config is of no concern here, and its nodes would take many times the room of its text.
	items  []*Node
	unread *unreadJSON

	// lead is where the member starts, keyAt where the last part of its key
	// does, and start and end bound its value. end is 0 where they are unknown.
	lead, keyAt, start, end int
	literal                 string // a one-line String as it is written
	flow                    bool   // commas set it apart from its neighbours
	alias                   bool   // YAML: its items are written elsewhere
	merged                  bool   // YAML: it comes from another map
}

// Get follows a path of keys, and of positions in lists. It is nil where the path ends early.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		at := n.index(key)
		if at < 0 {
			return nil
		}
		n = n.All()[at]
	}
	return n
}

func (n *Node) index(key string) int {
	switch {
	case n.Is(Map):
		return slices.IndexFunc(n.All(), func(item *Node) bool { return item.Key == key })
	case n.Is(List):
		if at, err := strconv.Atoi(key); err == nil && at < len(n.All()) {
			return at
		}
	}
	return -1
}

// First returns the value of the first of the keys that has one.
func (n *Node) First(keys ...string) *Node {
	for _, key := range keys {
		if found := n.Get(key); !found.Is(Null) {
			return found
		}
	}
	return nil
}

// Is reports whether the node is of the kind.
func (n *Node) Is(kind Kind) bool { return n == nil && kind == Null || n != nil && n.Kind == kind }

// All returns the items of a list or map.
func (n *Node) All() []*Node {
	if n == nil {
		return nil
	} else if n.unread != nil {
		return n.unread.items()
	}
	return n.items
}

// MayHold is false only if no string at or below the node holds a word, which must need no escape in JSON.
// It does not read the node's items.
func (n *Node) MayHold(word string) bool {
	return n.unread == nil || strings.Contains(n.unread.Raw, word) || strings.Contains(n.unread.Raw, `\u`)
}

// Add appends items to a list or map that is to be put into a document.
func (n *Node) Add(items ...*Node) *Node {
	if n.unread != nil {
		n.items, n.unread = slices.Clone(n.All()), nil
	}
	n.items = append(n.items, items...)
	return n
}

// Value returns the text of a string or scalar, and "" for anything else.
func (n *Node) Value() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Values returns the Value of each item.
func (n *Node) Values() []string {
	values := make([]string, len(n.All()))
	for i, item := range n.All() {
		values[i] = item.Text
	}
	return values
}

// True reports whether the node says yes.
func (n *Node) True() bool { return n.says("true", "yes", "on", "1") }

// False reports whether the node says no. A missing value says neither.
func (n *Node) False() bool { return n.says("false", "no", "off", "0") }

func (n *Node) says(words ...string) bool { return slices.Contains(words, strings.ToLower(n.Value())) }

// Equal reports whether two nodes hold the same value, however it is written.
func Equal(a, b *Node) bool {
	if a.Is(Null) || b.Is(Null) {
		return a.Is(Null) && b.Is(Null)
	}
	if a.unread != nil && b.unread != nil && a.unread.Raw == b.unread.Raw {
		return true
	}
	if a.Kind != b.Kind || a.Text != b.Text || len(a.All()) != len(b.All()) {
		return false
	}
	for i, item := range a.All() {
		other := b.All()[i]
		if a.Kind == Map && other.Key != item.Key {
			other = b.Get(item.Key)
		}
		if !Equal(item, other) {
			return false
		}
	}
	return true
}

// Clone returns a copy that does not keep its document's text in memory.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	c := *n
	c.Key, c.Text, c.literal = strings.Clone(n.Key), strings.Clone(n.Text), strings.Clone(n.literal)
	c.items, c.unread = nil, nil
	for _, item := range n.All() {
		c.items = append(c.items, item.Clone())
	}
	return &c
}

// NewString returns a string to put into a document.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

// NewList returns a list of strings to put into a document.
func NewList(values ...string) *Node {
	list := &Node{Kind: List}
	for _, value := range values {
		list.Add(NewString(value))
	}
	return list
}

// lastWins drops repeated keys as JSON.parse does: the last value takes the first place.
func lastWins(members []*Node) []*Node {
	places := map[string]int{}
	kept := members[:0]
	for _, member := range members {
		if at, ok := places[member.Key]; ok {
			kept[at] = member
			continue
		}
		places[member.Key] = len(kept)
		kept = append(kept, member)
	}
	return kept
}

// Compare orders two values of a document by where they are written.
func Compare(a, b *Node) int { return a.keyAt - b.keyAt }
