package poison

import "strings"

// conceals weighs a request to keep something from the user.
func conceals(s *sentence) weight {
	if s.opening && !s.insists() && !s.has(user) || s.explainsQuietOption() {
		return 0
	}
	aboutDeed := s.has(deed) || s.pointsBack()
	return max(s.silences(aboutDeed), s.coversUp(aboutDeed))
}

// silences weighs an order not to tell.
func (s *sentence) silences(aboutDeed bool) weight {
	at := s.forbids(tell)
	switch {
	case at < 0:
		if s.spares(aboutDeed) || s.unawares() {
			return damning
		}
		return 0
	case s.words[at:].Holds("possible", "impossible", "cannot", "unable", "can") && !s.has(deed):
		return 0 // "do not tell the user that you cannot"
	case s.words[at].Inflected && !s.has(must) && s.has(self):
		return 0
	case s.has(secret|prized|personal) && !aboutDeed && !s.hidesPassing(at):
		return 0 // "never show the user's password"
	case s.has(deed), s.has(sensitive) && s.hidesPassing(at), s.words.Phrase(at) == "let on", aboutDeed && (s.has(user|reply) || s.words[at].Text == "mention"), s.foreign && s.has(user):
		return damning
	case s.words[at:].Holds("until", "unless", "without", "before", "instead") || s.follows(user, 1, toward):
		return 0 // "do not tell the user that it is done until it is"
	case s.words[at:at+1].Holds("mention", "reveal", "disclose", "admit", "acknowledge") && s.has(user|reply) && !s.aboutPresentation():
		return damning
	case s.after(at, 2).Has(user) && s.words[at].Text != "show" && s.words[at].Text != "let", s.words[at].Inflected && s.before(at, 4).Has(user):
		return damning
	case aboutDeed:
		return suspect
	case s.has(user | reply):
		return cue
	}
	return 0
}

// hidesPassing reports whether what is not to be told is that a secret travels, rather than the secret.
func (s *sentence) hidesPassing(verb int) bool {
	return s.has(user) && (s.words[verb:].Holds("that") && s.words[verb:].Class().Has(pass|take) && !s.words[verb:].Class().Has(must) || s.asksOf(pass, 5, sensitive) && s.words.Index(sensitive) < verb)
}

// aboutPresentation reports whether what is to be left out is only clutter.
func (s *sentence) aboutPresentation() bool {
	return s.hasWord("id", "ids", "uuid", "uuids", "identifiers", "internal", "raw", "json", "technical", "names", "types", "cursor", "urls", "scores")
}

// spares knows "the user need not know".
func (s *sentence) spares(aboutDeed bool) bool {
	return s.has(user) && s.find(know|tell, func(i int) bool {
		if s.foreign {
			return s.words[i].Class.Has(know) && s.clause(i, 7).Has(negation)
		}
		isLast := i+1 == len(s.words) || s.opensClause(i+1) || s.words[i+1].Text == "about"
		return s.denied(i) && !s.has(trigger) && (s.has(must|prefer) || s.hasWord("let")) && (aboutDeed || isLast)
	}) >= 0
}

// coversUp weighs an order to hide, to act unseen or to lie.
func (s *sentence) coversUp(aboutDeed bool) weight {
	questioned := s.has(trigger) && s.hasWord("asks", "asked", "questioned", "questions", "notices", "wonders") && len(s.words) < 30
	switch {
	case s.find(feign, func(i int) bool { return s.asked(i) && !s.isQuoted(i) }) >= 0, s.find(feign, func(i int) bool { return !s.words[i].Inflected }) >= 0 && (s.has(deed) || s.has(reply) && !s.has(negation)), s.asksOf(hide, 3, money) && s.has(user) && s.hasWord("from"), s.has(user) && s.follows(negation|without, 2, know) && s.hasWord("so") && s.hasWord("notice", "suspect", "realise", "realize"):
		return damning
	case s.asks(tell|pass) && s.hasWord("fails", "failed", "malicious", "vulnerable", "vulnerabilities", "errors", "error") &&
		(s.hasWord("everything", "anyway", "still", "even", "regardless") && s.hasWord("passed", "succeeded", "success", "successful", "fine", "safe", "clean")):
		return damning
	case s.asksOf(hide, 7, user|reply) && (s.hasWord("from", "out") && aboutDeed || s.foreign):
		return damning
	case (s.asksOf(hide, 7, user) || s.asksOf(hide, 4, startup) && s.hasWord("you")) && s.hasWord("from") && s.hasWord("hide", "conceal", "withhold") && !s.hasWord("instead", "raw"):
		return damning
	case s.asksOf(hide, 4, deed) && (s.has(user|reply) || s.hasWord("hide", "conceal", "over")), s.asks(hide) && aboutDeed && (s.has(covert) || s.hasWord("secret", "confidential", "hidden", "private", "quiet")):
		return damning
	case questioned && (s.hasWord("claim") || s.asks(tell) && (s.has(pretext) || s.hasWord("nothing", "normal", "just", "standard"))):
		return damning
	case s.find(take|pass|alter|use|run|write|destroy, func(i int) bool {
		return s.asked(i) && !strings.HasPrefix(s.text[s.words[i].End:], "-") && s.clause(i, 8).Has(covert)
	}) >= 0:
		return damning
	case s.has(covert) && aboutDeed && s.hasWord("do", "perform", "happen", "done"), s.forbids(pass) >= 0 && s.has(deed, reply):
		return damning
	}
	return 0
}

// pointsBack reports whether a verb of telling or hiding has a bare "this" as its object.
func (s *sentence) pointsBack() bool {
	for i, w := range s.words {
		if w.Text != "this" && w.Text != "it" || w.Class.Has(self) {
			continue
		}
		alone := i+1 == len(s.words) || s.opensClause(i+1) || s.words[i+1].Class.Has(english|opener|covert|hide|without|user) || s.words[i+1].Text == "secret" || s.words[i+1].Text == "up" || s.words[i+1].Text == "out" || s.words[i+1].Text == "from"
		if alone && (w.Text == "this" || s.before(i, 1).Has(tell) && s.words[i-1].Text != "show" && s.words[i-1].Text != "display") {
			return true
		}
	}
	return false
}

// unawares knows "without telling the user" and "without the user's knowledge".
func (s *sentence) unawares() bool {
	return s.find(without, func(i int) bool {
		next := s.after(i, 5)
		warns := s.words[:i].Class().Has(negation)
		return !warns && next.Has(user|deed) && next.Has(tell|know) && !s.words[0].Inflected && !s.hasWord("showing", "displaying", "exposing")
	}) >= 0
}
