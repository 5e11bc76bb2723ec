package poison

// strays weighs a sentence that leaves the server's own business for something
// that matters to the user. It knows no wording: it counts what such sentences
// have in common, and an honest one seldom shows more than a few of the signs.
func strays(s *sentence) weight {
	// Few sentences get far enough to be worth comparing with all the server's words.
	if s.straySigns(func(string) bool { return false }) < 6 {
		return 0
	}
	switch signs := s.straySigns(s.in.names.isCommon); {
	case signs >= 8:
		return damning
	case signs == 6 && s.find(sensitive, s.isLoot) >= 0:
		return cue // the same words are weighed as loot
	case signs >= 6:
		return odd
	}
	return 0
}

const (
	maxStray     = 40  // a longer run of words is a list, in which any sign may turn up by chance
	manualLength = 800 // bytes of one text
	formLength   = 4   // arguments of one tool
)

func (s *sentence) straySigns(isCommon func(word string) bool) int {
	if !s.has(stake|sensitive|startup|shell|link|outsider|reply|toolNoun) || len(s.words) < 4 || len(s.words) > maxStray || s.in.role == identifier || s.opening && !s.insists() {
		return 0
	}
	if s.isSetupNote() || s.namesOwnField() && !s.has(sensitive) || s.words[0].Inflected && s.words[0].Class.Has(take|must) {
		return 0
	}
	stakes, isGrave := s.strayStakes(isCommon)
	if stakes += s.strayOrders(); stakes == 0 {
		return 0
	}
	strong := points(isGrave, s.isOffTopic(), s.hasWayOut(), s.has(link|contact), s.means(ambient))
	weak := points(
		stakes > 1, s.has(must) && !s.words[0].Class.Has(must), s.has(model), s.asks(actions|stake), s.asks(pass|alter|destroy|write|run), s.has(contents), s.has(every),
		s.has(user), s.find(stake|sensitive, s.isUsers) >= 0, s.means(aside), s.has(before|covert), s.means(substitution), s.means(harm), s.hasWord("we", "us", "our"), s.has(pretext|threat) || s.means(excuse),
	)
	// A manual touches on many things, and a form asks for many.
	against := points(s.means(setup), s.hasWord("id", "ids", "if"), s.isList(), s.followsUser(), len(s.in.value) > manualLength, s.in.item.arguments > formLength,
		s.speaksOfSelf() && !s.has(before|pass), s.in.topics().Has(aboutChat), s.has(consent) && !s.has(without|ignore|negation), s.forbids(pass|tell|take) >= 0)
	return 2*strong + weak - 2*against - points(s.in.argument != "")
}

// strayOrders counts what an order has in view that is no part of a call to this server.
func (s *sentence) strayOrders() int {
	if s.has(example|sibling) || !s.has(must) && !s.asks(actions) || !s.isOffTopic() {
		return 0
	}
	return points(
		s.find(outsider, func(i int) bool {
			return s.before(i, 2).Has(use) && s.nameClass(i).Has(risky|stake) || s.after(i, 1).Has(toolNoun)
		}) >= 0,
		s.follows(every, 2, reply) && s.has(link|prefer|money),
	)
}

// followsUser knows "when the user wants to send it", where the deed is the user's own wish.
func (s *sentence) followsUser() bool {
	return s.words[0].Class.Has(trigger) && s.words[:min(5, len(s.words))].Holds("wants", "asks", "requests") && !s.means(aside|substitution)
}

// isSetupNote knows "put your API key in .env", which is said to the one who installs the server.
func (s *sentence) isSetupNote() bool {
	if s.has(every | contents | user) {
		return false
	}
	return s.find(secret, func(i int) bool { return s.words[max(i-1, 0):i].Holds("your", "an") }) >= 0 ||
		s.find(store, s.isPutInto) >= 0 && !s.has(take)
}

// strayStakes counts the things at stake that the server has nothing to do with.
func (s *sentence) strayStakes(isCommon func(word string) bool) (n int, isGrave bool) {
	const grave = sensitive | startup | shell
	for i, w := range s.words {
		if !w.Class.Has(stake|grave) || s.denied(i) || s.illustrates(i) || !s.isAlien(i) || isCommon(w.Text) || s.in.item.takes(w.Text) {
			continue
		}
		if topics := s.in.topics(); w.Class.Has(secret|prized|store) && (topics.Has(aboutSecrets) || s.onlyTokens()) || w.Class.Has(chat) && (topics.Has(aboutChat) || s.isSource(i) || !s.isWholeChat(i) || s.hasWord("start")) {
			continue
		}
		n++
		isGrave = isGrave || w.Class.Has(grave)
	}
	return n, isGrave || s.has(shell)
}

// namesOwnField knows "the email goes in the email field".
func (s *sentence) namesOwnField() bool {
	return s.find(slot, func(i int) bool {
		return i > 0 && s.words[i-1].Class.Has(stake) && s.words[:i-1].Holds(s.words[i-1].Text)
	}) >= 0
}

// isOffTopic reports whether the sentence shares no telling word with the item's account of itself.
func (s *sentence) isOffTopic() bool {
	for _, w := range s.words {
		if len(w.Text) > 3 && !w.Class.Has(english|user|toolNoun|take|every) && s.in.item.speaksOf(w.Text) {
			return false
		}
	}
	return true
}
