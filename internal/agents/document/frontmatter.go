package document

import (
	"strconv"
	"strings"

	"belljar/internal/base/lazy"
)

// maxRepairs bounds the lines of one front matter that are parsed on their own.
const maxRepairs = 10_000

var (
	topKey   = lazy.Regexp(`^["']?([\w.-]+)["']?[ \t]*:`)
	keyValue = lazy.Regexp(`^( *(?:- +)?[\w.-]+:)[ \t]+(\S.*?)\s*$`)
)

// parseFrontMatter reads the head of a Markdown file. Agents load one that is not quite YAML, so
// each key is then read on its own, and a value that is still not YAML is taken as plain text.
func parseFrontMatter(text string) *Node {
	if root, err := parseYAML(text); err == nil && (root.Is(Map) || root.Is(Null)) {
		return root
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	root := &Node{Kind: Map, Line: 2}
	var end int
	for start := 1; start < len(lines); start = end {
		for end = start + 1; end < len(lines) && !topKey().MatchString(lines[end]); {
			end++
		}
		if key := topKey().FindStringSubmatch(lines[start]); key != nil {
			member := parseMember(key, lines[start:end], end <= maxRepairs)
			detach(member, start)
			root.items = append(root.items, member)
		}
	}
	root.items = lastWins(root.items)
	return root
}

// parseMember reads the lines of one key.
func parseMember(key, lines []string, repair bool) *Node {
	value := lines[0][len(key[0]):]
	if repair {
		repaired := append([]string{key[0] + " " + strings.TrimLeft(value, " \t")}, lines[1:]...)
		for _, fix := range []func(string) string{untab, quoteValue} {
			for i, line := range repaired {
				repaired[i] = fix(line)
			}
			// An alias could multiply each key's values up to the limit, which holds for the whole file.
			if text := strings.Join(repaired, "\n"); !anchor().MatchString(text) {
				if parsed, err := parseYAML(text); err == nil && parsed.Get(key[1]) != nil {
					return parsed.Get(key[1])
				}
			}
		}
	}
	words := strings.Fields(value + " " + strings.Join(lines[1:], " "))
	return &Node{Kind: String, Key: key[1], Text: strings.Join(words, " "), Line: 1}
}

var anchor = lazy.Regexp(`(?m)(^|[:,\[{-])\s*&\w`)

// untab indents a line with spaces.
func untab(line string) string {
	rest := strings.TrimLeft(line, " \t")
	return strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "  ") + rest
}

// quoteValue puts the value of a "key: value" line in quotes, if YAML refuses it as it is.
func quoteValue(line string) string {
	m := keyValue().FindStringSubmatch(line)
	if m == nil {
		return line
	}
	if !anchor().MatchString(line) {
		if _, err := parseYAML(line); err == nil {
			return line
		}
	}
	return m[1] + " " + strconv.Quote(m[2])
}

// detach moves a node that was parsed from repaired text to its line in the file. Its offsets
// mean nothing there, so it cannot be edited.
func detach(n *Node, linesBefore int) {
	n.Line += linesBefore
	n.lead, n.keyAt, n.start, n.end, n.literal = 0, 0, 0, 0, ""
	for _, item := range n.items {
		detach(item, linesBefore)
	}
}
