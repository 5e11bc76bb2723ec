package catalog

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

// A word list is a file data/words/NAME.txt. A line "[section]" starts a section, and
// the words below it are separated by white space. A line that starts with # is a comment.
var wordLists sync.Map

// Words returns one section of a word list. The result must not be changed.
// Both names are constants of the program, so a wrong one is a bug, and panics.
func Words(list, section string) []string {
	sections, known := wordLists.Load(list)
	if !known {
		sections, _ = wordLists.LoadOrStore(list, parseWords(list))
	}
	words, ok := sections.(map[string][]string)[section]
	if !ok {
		panic("catalog: the word list " + list + " has no section " + section)
	}
	return words
}

// Listed reports whether a section of a word list holds a word.
func Listed(list, section, word string) bool { return slices.Contains(Words(list, section), word) }

func parseWords(list string) map[string][]string {
	sections := map[string][]string{}
	for name, line := range WordLines(list) {
		sections[name] = append(sections[name], strings.Fields(line)...)
	}
	return sections
}

// WordLines yields each line of words in a list, in order, after the name of its section.
func WordLines(list string) iter.Seq2[string, string] {
	return func(yield func(section, line string) bool) {
		section := ""
		for line := range strings.Lines(string(read("words/" + list + ".txt"))) {
			switch line = strings.TrimSpace(line); {
			case line == "", strings.HasPrefix(line, "#"):
			case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
				section = line[1 : len(line)-1]
			case !yield(section, line):
				return
			}
		}
	}
}
