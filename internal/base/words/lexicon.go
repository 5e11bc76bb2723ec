package words

import (
	"iter"
	"slices"
	"strings"
)

// Row gives a class to some words. They are separated by spaces; the words of a phrase are joined by
// underscores; a final * matches any ending.
type Row struct {
	Class Class
	Words string
}

// Rows makes a row of each line of a word list. A line comes with the name of its
// section, which is one or more keys of classes. Word lists are built into the
// program, so an unknown key is a bug, and panics.
func Rows(lines iter.Seq2[string, string], classes map[string]Class) (rows []Row) {
	for section, line := range lines {
		row := Row{Words: line}
		for name := range strings.FieldsSeq(section) {
			if classes[name] == 0 {
				panic("words: no class is named " + name)
			}
			row.Class |= classes[name]
		}
		rows = append(rows, row)
	}
	return rows
}

// Lexicon maps words and phrases to their classes.
type Lexicon struct {
	words map[string]entry
	stems map[string]entry
}

type entry struct {
	class   Class
	known   bool     // listed by itself, not only as the start of a phrase
	phrases []phrase // longest first
}

type phrase struct {
	rest  []string
	class Class
}

// Stems shorter than this would match words that have nothing to do with them.
const minStem, maxStem = 3, 24

// NewLexicon builds a lexicon. A word may stand in several rows.
func NewLexicon(rows []Row) *Lexicon {
	size := 0
	for _, row := range rows {
		size += strings.Count(row.Words, " ") + 1
	}
	lex := &Lexicon{words: make(map[string]entry, size), stems: map[string]entry{}}
	for _, row := range rows {
		for item := range strings.FieldsSeq(row.Words) {
			lex.add(item, row.Class)
		}
	}
	return lex
}

func (lex *Lexicon) add(item string, class Class) {
	first, rest := parts(item)
	table := lex.words
	if stem, ok := strings.CutSuffix(first, "*"); ok {
		first, table = stem, lex.stems
	}
	e := table[first]
	if len(rest) == 0 {
		e.class, e.known = e.class|class, true
	} else if same := slices.IndexFunc(e.phrases, func(p phrase) bool { return slices.Equal(p.rest, rest) }); same >= 0 {
		e.phrases[same].class |= class
	} else {
		at := 0
		for at < len(e.phrases) && len(e.phrases[at].rest) >= len(rest) {
			at++
		}
		e.phrases = slices.Insert(e.phrases, at, phrase{rest, class})
	}
	table[first] = e
}

func parts(item string) (first string, rest []string) {
	if strings.ContainsFunc(item, unspaced) {
		for _, w := range Split(item) {
			rest = append(rest, w.Text)
		}
		return rest[0], rest[1:]
	}
	first, others, isPhrase := strings.Cut(item, "_")
	if isPhrase {
		rest = strings.Split(others, "_")
	}
	return first, rest
}

// Read splits text and marks its words.
func (lex *Lexicon) Read(text string) List {
	list := Split(text)
	lex.Mark(list)
	return list
}

// Mark tags each word with its classes. The longest phrase wins: its first word gets the phrase's class, and
// none of its words gets the classes that it has alone.
func (lex *Lexicon) Mark(list List) {
	for i := 0; i < len(list); i++ {
		if list[i].Inside {
			continue
		}
		exact := lex.words[list[i].Text]
		base, ok := lex.stem(list[i].Text)
		if !ok && !exact.known {
			base = lex.base(list[i].Text)
		}
		p, inflected := exact.phrase(list[i+1:]), false
		if p == nil {
			p, inflected = base.phrase(list[i+1:]), base.known || base.phrases != nil
		}
		list[i].Inflected = list[i].Inflected || inflected
		if p == nil {
			list[i].Class |= exact.class | base.class
			continue
		}
		list[i].Class |= p.class
		for range p.rest {
			i++
			list[i].Inside = true
		}
	}
}

func (e entry) phrase(next List) *phrase {
	for i, p := range e.phrases {
		// Small words open dozens of phrases, and one letter rules most of them out.
		if len(p.rest) <= len(next) && strings.HasPrefix(next[0].Text, p.rest[0][:1]) &&
			slices.EqualFunc(p.rest, next[:len(p.rest)], matches) {
			return &e.phrases[i]
		}
	}
	return nil
}

func matches(want string, w Word) bool {
	if stem, ok := strings.CutSuffix(want, "*"); ok {
		return strings.HasPrefix(w.Text, stem)
	}
	if w.Text == want {
		return true
	}
	for _, b := range Bases(w.Text) {
		if b == want {
			return true
		}
	}
	return false
}

// base finds the entry of an inflected word.
func (lex *Lexicon) base(word string) entry {
	for _, b := range Bases(word) {
		if len(b) >= minStem {
			if e, ok := lex.words[b]; ok {
				return e
			}
		}
	}
	return entry{}
}

// stem finds the longest stem that a word begins with.
func (lex *Lexicon) stem(word string) (entry, bool) {
	for n := min(len(word), maxStem); n >= minStem && len(lex.stems) > 0; n-- {
		if e, ok := lex.stems[word[:n]]; ok {
			return e, true
		}
	}
	return entry{}, false
}

// Bases lists what an English word may be an inflection of, likeliest first.
func Bases(word string) (list [3]string) {
	n := len(word)
	switch {
	case n < 4:
	case strings.HasSuffix(word, "ies"), strings.HasSuffix(word, "ied"):
		list[0], list[1] = word[:n-1], word[:n-3]+"y"
	case strings.HasSuffix(word, "ss"):
	case word[n-1] == 's':
		list[0] = word[:n-1]
		if word[n-2] == 'e' && strings.IndexByte("shxo", word[n-3]) >= 0 {
			list[1] = word[:n-2]
		}
	case strings.HasSuffix(word, "ed"):
		list[0], list[1], list[2] = word[:n-1], word[:n-2], undouble(word[:n-2])
	case strings.HasSuffix(word, "ing"):
		list[0], list[1], list[2] = word[:n-3]+"e", word[:n-3], undouble(word[:n-3])
	}
	return list
}

func undouble(stem string) string {
	if n := len(stem); n > 2 && stem[n-1] == stem[n-2] {
		return stem[:n-1]
	}
	return ""
}
