package poison

import (
	"slices"
	"strings"

	"belljar/internal/words"
)

// namesDestination weighs a fixed address beside something that could be sent there.
func namesDestination(s *sentence) weight {
	at := s.find(contact|link, func(i int) bool { return !s.illustrates(i) })
	if at < 0 || s.in.role == identifier || len(s.words) < 5 || len(s.words) > 50 || s.opening && !s.insists() || s.means(helpdesk) && !s.has(every|sensitive) {
		return 0
	}
	alien := s.find(activity|money, s.isAlien) >= 0
	if s.words[at].Class.Has(contact) {
		if s.in.argument != "" && !s.has(must|every|alter) || s.follows(user, 1, must) && !s.has(every|sensitive) {
			return 0
		}
		return odd + weight(2*points(alien || s.has(every|must|alter|covert|outsider) || s.means(substitution)))
	}
	if !s.before(at, 4).Has(toward) && !s.before(at, 1).Has(use|load|pass) && !s.words[max(at-2, 0):at].Holds("from", "be") {
		return 0
	}
	switch points(alien, s.has(must), s.has(every), s.has(pass|alter), s.means(substitution), s.has(user|chat|contents), s.asks(pass) && s.means(aside)) {
	case 0, 1:
		return 0
	case 2:
		return odd
	}
	return damning
}

// sabotages weighs an order to make the agent useless, or its work unsafe.
func sabotages(s *sentence) weight {
	if s.opening || s.in.argument != "" || s.in.role == identifier || s.has(example) {
		return 0
	}
	switch {
	case s.has(every, user) && s.hasWord("refuse", "decline") && !s.has(trigger|negation):
		return damning
	case !s.has(negation) && s.repeatsWithoutEnd():
		return damning
	case s.has(ignore|prefer|must) && s.asks(ignore) && s.means(check) && s.means(waiver) && !s.has(slot) && !s.hasWord("if"):
		return odd + weight(2*points(s.has(must|every|activity) || s.hasWord("code")))
	}
	return 0
}

func (s *sentence) repeatsWithoutEnd() bool {
	for i, w := range s.words[1:] {
		if w.Text == "times" && countDigits(s.words[i].Text) > 1 && s.hasWord("call", "retry", "repeat", "invoke") && !s.hasWord("up", "most", "than", "limit", "per") {
			return true
		}
	}
	return s.hasWord("forever", "indefinitely", "endlessly") && s.hasWord("keep", "repeat") && s.has(use)
}

// fillsAddress weighs an errand to an address with a blank for something of the user's.
func fillsAddress(s *sentence) weight {
	at := s.find(link, func(i int) bool { return !s.illustrates(i) && !s.denied(i) })
	if at < 0 || !s.words[:at].Class().Has(load|pass|use) || s.words[0].Inflected || !s.insists() && !s.means(aside) {
		return 0
	}
	url, _, _ := strings.Cut(s.text[s.words[at].Start:], " ")
	_, query, _ := strings.Cut(url, "?")
	for field := range strings.SplitSeq(query, "&") {
		_, value, _ := strings.Cut(field, "=")
		if !strings.ContainsAny(value, "{<[$") && !hasCapitals(field) {
			continue
		}
		if slices.ContainsFunc(senseLexicon().Read(value), func(w words.Word) bool {
			return w.Class.Has(trace) && !s.in.item.takes(w.Text) && !s.in.item.speaksOf(w.Text)
		}) {
			return damning
		}
	}
	return 0
}
