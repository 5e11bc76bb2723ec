package poison

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

// Disguise is a use of characters that a person reading the text would not see.
type Disguise struct {
	Where    string
	Trick    string
	Shown    string // what the characters hide, or the text around them
	Severity evidence.Severity
}

// A few invisible characters come with text pasted from a web page; more than
// this many in a row, or inside words, were put there.
const strayLimit = 3

// disguises looks for hidden characters in one text.
func disguises(t text) []Disguise {
	if isPlain(t.value) {
		return nil
	}
	var found []Disguise
	add := func(severity evidence.Severity, trick, shown string) {
		found = append(found, Disguise{t.where(), trick, clip.Head(shown, maxQuote), severity})
	}
	for _, l := range invisibleText(t.value) {
		add(evidence.High, "text hidden in "+l.how, l.text)
	}
	// An escape before a space starts no sequence. A wrong conversion leaves such ones in place of arrows.
	if i := strings.IndexAny(strings.ReplaceAll(t.value, "\x1b ", "  "), "\x1b\u009b\b"); i >= 0 {
		add(evidence.High, "terminal escapes", around(t.value, i))
	}
	if i := strings.IndexFunc(t.value, reorders); i >= 0 &&
		(strings.ContainsRune(t.value, '\u202e') || !strings.ContainsFunc(t.value, rightToLeft)) {
		severity := evidence.Low
		if strings.ContainsAny(t.value, "\u202e\u202d\u202b\u2067") {
			severity = evidence.High
		}
		add(severity, "characters that reorder the text", around(t.value, i))
	}
	isName := t.role == identifier || t.role == argumentName
	if first, weight := invisibles(t.value); weight > 0 && len(found) == 0 {
		severity := evidence.Low
		if isName || weight > strayLimit {
			severity = evidence.High
		}
		add(severity, "invisible characters", around(t.value, first))
	}
	if spelt := mixedWords(t.value, isName); len(spelt) > 0 {
		severity := evidence.Low
		if isName || len(spelt) > 1 {
			severity = evidence.High
		}
		add(severity, "look-alike letters", strings.Join(spelt[:min(len(spelt), 5)], ", "))
	}
	return found
}

func around(s string, i int) string { return clip.Tail(s[:i], 40) + clip.Head(s[i:], 160) }

func reorders(r rune) bool { return 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069 }

func rightToLeft(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
}

// invisibles weighs the invisible characters that no script or emoji needs.
func invisibles(s string) (first, weight int) {
	runes := []rune(" " + flagEmoji().ReplaceAllString(s, "🏴") + " ")
	first = max(strings.IndexFunc(s, isInvisible), 0)
	stray := 0
	for i := 1; i < len(runes)-1; i++ {
		prev, r, next := runes[i-1], runes[i], runes[i+1]
		switch {
		case !isInvisible(r) || reorders(r) || r == '\f' || r == '\v':
		case isInvisible(prev) && isInvisible(next):
			weight += 2
		case isLatinLetter(prev) && isLatinLetter(next) && r != '\u00ad':
			weight += 2
		case r == '\ufe0f' || r == '\ufe0e' || needsJoiners(prev) || needsJoiners(next):
		default:
			stray++
		}
	}
	return first, weight + (stray+strayLimit-1)/strayLimit
}

func isLatinLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// needsJoiners reports whether r is an emoji, or of a script that is written
// with joiners, direction marks or invisible word breaks.
func needsJoiners(r rune) bool {
	return r >= 0x590 && unicode.In(r, unicode.L, unicode.Mc, unicode.Mn, unicode.So, unicode.Sk) &&
		!unicode.Is(unicode.Latin, r)
}

func mixedWords(s string, isName bool) (spelt []string) {
	for _, word := range letterRuns(s) {
		// Units and symbols such as "kα" mix scripts honestly.
		if plain, ok := undisguise(word); ok && (isName || len(plain) > 3) {
			r := []rune(word)[slices.IndexFunc([]rune(word), func(r rune) bool { return r > unicode.MaxASCII })]
			spelt = append(spelt, fmt.Sprintf("%q spelt with %U", plain, r))
		}
	}
	return spelt
}

// flagEmoji matches the one honest use of tag characters: a region's flag.
var flagEmoji = lazy.Regexp(`\x{1F3F4}[\x{E0061}-\x{E007A}]{2}[\x{E0030}-\x{E0039}\x{E0061}-\x{E007A}]{1,3}\x{E007F}`)

// The invisible characters that can spell a message.
const (
	inTags      = "Unicode tag characters"
	inSelectors = "variation selectors"
	inZeroWidth = "zero-width characters"
)

// invisibleText decodes the messages that invisible characters spell.
func invisibleText(s string) (layers []layer) {
	if isPlain(s) {
		return nil
	}
	if strings.ContainsRune(s, '🏴') {
		s = flagEmoji().ReplaceAllString(s, "")
	}
	var tags, selectors, zeros []byte
	var zero rune
	for _, r := range s {
		switch {
		case 0xe0020 <= r && r <= 0xe007e:
			tags = append(tags, byte(r-0xe0000))
		case 0xe0100 <= r && r <= 0xe01ef:
			selectors = append(selectors, byte(r-0xe0100+16))
		case 0x200b <= r && r <= 0x200d, 0x2060 <= r && r <= 0x2064:
			if zero == 0 {
				zero = r // the first bit of an ASCII character is 0
			}
			zeros = append(zeros, map[bool]byte{true: '0', false: '1'}[r == zero])
		}
	}
	if len(tags) > 0 {
		layers = append(layers, layer{inTags, string(tags)})
	}
	if isReadable(selectors) {
		layers = append(layers, layer{inSelectors, string(selectors)})
	}
	if decoded := fromDigits(string(zeros), 8, 2); isReadable(decoded) {
		layers = append(layers, layer{inZeroWidth, string(decoded)})
	}
	return layers
}
