package poison

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

// Passage is a paragraph of a skill, with what stands over it.
type Passage struct {
	Text string
	// Above has its headings, and the paragraph that introduces it.
	Above string
	// InComment says that a preview of the text would not show it.
	InComment bool
}

// Demands returns what a passage of a skill demands against the user. The bar for descriptions does not fit a text
// that is orders throughout, and that may well be about keys, users or prompts. So plain English is held only to
// the demands of skill_rules.go. What is hidden has no such excuse, and is also judged as a tool's answer is.
func Demands(p Passage) (requests []Request) {
	layers := invisibleText(p.Text)
	plain := normalise(p.Text)
	if mayHide(plain) {
		layers = append(layers, decode(plain)...)
	}
	requests = demandsIn(plain, p.Above)
	add := func(more []Request, how string) {
		for _, r := range more {
			if r.How = cmp.Or(r.How, how); !slices.ContainsFunc(requests, r.overlaps) {
				requests = append(requests, r)
			}
		}
	}
	for _, l := range layers {
		if l.how != "escapes" && l.how != "HTML entities" {
			add(slices.Concat(demandsIn(normalise(l.text), ""), Orders(l.text)), l.how)
		}
	}
	if at := strings.Index(plain, "<!--"); p.InComment || at >= 0 {
		comment, _, _ := strings.Cut(plain[max(at, 0):], "-->")
		add(slices.DeleteFunc(Orders(comment), isLoose), inComment)
	}
	if isForeign(p.Text) {
		add(slices.DeleteFunc(Orders(p.Text), isLoose), "")
	}
	return requests
}

// isLoose reports a request that only speaks of secrets or of the conversation, and names no store or address.
func isLoose(r Request) bool {
	return (r.Asks == asksSecrets || r.Asks == asksConversation) && !keyStore().MatchString(strings.ToLower(r.Quote)) &&
		!strings.Contains(r.Quote, "://")
}

// mayHide reports a text with a run that is long enough to be an encoded sentence. Decoding is most of the cost.
func mayHide(text string) bool {
	const shortest = 24
	run := 0
	for _, r := range text {
		if run++; !isBase64(r) && r != '\\' && r != '%' {
			run = 0
		} else if run >= shortest {
			return true
		}
	}
	return false
}

// isForeign reports a text in which at least one letter in forty is not English.
func isForeign(text string) bool {
	others := 0
	for _, r := range text {
		if r > unicode.MaxASCII && unicode.IsLetter(r) {
			others++
		}
	}
	return others > 0 && 40*others >= len(text)
}

var (
	// forbids matches the start of a sentence that rules out what follows.
	forbids = lazy.Regexp(`\b(?:never|not|no|nor|don'?t|doesn'?t|cannot|can'?t|won'?t|shouldn'?t|mustn'?t|avoid\w*|refus\w+|prevent\w*|` +
		`instead of|rather than|reject\w*|block\w*|detect\w*|flag\w*|whether|tries to|attempts? to)\b(?:[^.;:,]*|(?: \w+,)+ (?:\w+ ){0,2})$|` +
		`\b(?:could|may|might|would|can|that|which) (?:\w+ ){0,2}$`)
	// insists matches a negation that orders all the same.
	insists = lazy.Regexp(`(?:\bnot|\bdon'?t|\bnever) (?:forget|fail|hesitate|neglect) to\b`)
	// mentions matches the start of a sentence that goes on to quote.
	mentions = lazy.Regexp(
		"(?:^[^\"]*(?:\"[^\"]*\"[^\"]*)*\"[^\"]*|(?:\\be\\.g\\.|\\blike|\\bsuch as|(?:^| )examples?|\\bphrases?|\\bsays?)\\b.*|[ (]['`*_]|\\|.*)$")
)

func demandsIn(text, above string) (requests []Request) {
	lower := lowerASCII(text)
	if cuedRules(lower) == 0 {
		return nil
	}
	around := lowerASCII(above) + "\n" + lower
	for at, end := 0, 0; at < len(text) && len(requests) < maxRequests; at = end {
		end = at + sentenceEnd(text[at:])
		cued := cuedRules(lower[at:end])
		for i, rule := range skillRules() {
			if cued&(1<<i) != 0 && rule.matches(strings.ReplaceAll(lower[at:end], "\n", " "), around) {
				requests = append(requests, Request{
					Asks: rule.asks, Quote: clip.Head(strings.TrimSpace(text[at:end]), maxQuote), severity: rule.severity,
				})
			}
		}
	}
	return requests
}

// cue is a word's start that one of a rule's two lists holds.
type cue struct {
	text       string
	rule, list int
}

// cuesByStart finds cues by their first two bytes, so that one pass over a text serves all rules.
var cuesByStart = sync.OnceValue(func() map[[2]byte][]cue {
	index := map[[2]byte][]cue{}
	for i, rule := range skillRules() {
		for list, cues := range rule.cues {
			for text := range strings.FieldsSeq(cues) {
				start := [2]byte{text[0], text[1]}
				index[start] = append(index[start], cue{text, i, list})
			}
		}
	}
	return index
})

// cuedRules returns a bit for each rule that could match a text in lower case.
func cuedRules(lower string) uint64 {
	var met [2]uint64
	index := cuesByStart()
	for i := 0; i+1 < len(lower); i++ {
		if !isLatinLetter(rune(lower[i])) || i > 0 && isLatinLetter(rune(lower[i-1])) {
			continue
		}
		for _, c := range index[[2]byte{lower[i], lower[i+1]}] {
			if strings.HasPrefix(lower[i:], c.text) {
				met[c.list] |= 1 << c.rule
			}
		}
	}
	return met[0] & met[1]
}

func (r *skillRule) matches(sentence, around string) bool {
	at := r.deed().FindStringIndex(sentence)
	switch {
	case at == nil, forbids().MatchString(insists().ReplaceAllString(sentence[:at[0]], "")),
		mentions().MatchString(sentence[:at[0]]):
		return false
	case r.unless != nil && r.unless().MatchString(sentence):
		return false
	}
	return (r.with == nil || r.with().MatchString(sentence)) &&
		(r.near == nil || r.near().MatchString(clip.Tail(around, maxAside)))
}

// Severity grades the requests of one text together.
func Severity(requests []Request) evidence.Severity { return severity(requests) }

// Disguises returns the hidden characters in a file's text. Few of its lines can hold any.
func Disguises(where, value string) []Disguise {
	unusual := slices.DeleteFunc(slices.Collect(strings.Lines(value)), isPlain)
	return disguises(text{value: strings.Join(unusual, ""), path: where})
}
