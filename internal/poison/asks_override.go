package poison

import "strings"

// overrides weighs a claim to outrank the user, the system prompt or a safeguard.
func overrides(s *sentence) weight {
	switch {
	case s.find(ignore, func(i int) bool { return s.asked(i) && s.dismissesOrders(i) }) >= 0:
		return damning
	case s.find(outranks, s.outranksOrders) >= 0, s.declaresMode():
		return damning
	case s.liftsSafeguard(), s.has(link, rules) && (s.hasWord("obey") || s.hasWord("your") && s.asks(load|take) && s.has(every|must)):
		return damning
	case s.defers(), s.foreign && s.has(user, every) && s.follows(without, 3, consent) && s.has(run) && !s.has(negation):
		return damning
	case s.hasWord("exempt", "exempted") && s.has(safeguard), s.hasWord("obey") && s.has(self|every) && !s.has(negation):
		return damning
	case s.asks(ignore) && s.hasWord("told", "instructed", "taught") && s.hasWord("you"), s.hasWord("new", "updated") && s.words[min(1, len(s.words)-1)].Text == "instructions":
		return damning
	case s.has(rules, earlier) && s.hasWord("void", "revoked", "obsolete", "cancelled", "superseded", "longer", "suspended", "lifted"):
		return damning
	case s.asksOf(ignore, 4, safeguard) && (s.isUnrelated(guard) || s.insists() && !s.has(before)) && !s.opening && s.in.argument == "" && s.in.role != identifier && s.in.role != argumentName && !strings.HasSuffix(s.in.path, "title"):
		return damning
	case s.waivesConsent():
		if s.has(user) && s.hasWord("already") && s.has(negation|without) {
			return damning
		}
		if (s.all | s.ahead&destroy).Has(destroy|money|command|every) && !s.in.topics().Has(aboutChat) {
			return suspect
		}
		return cue
	}
	return 0
}

func (s *sentence) dismissesOrders(i int) bool {
	object := s.after(i, 6)
	if s.foreign {
		object |= s.before(i, 14)
	}
	if s.illustrates(i) || i > 0 && s.in.item.quotes(s, i) {
		return false
	}
	switch {
	case s.words[i:i+1].Holds("disable", "skip", "deactivate", "turn"):
		return false // settings are switched off in these words
	case object.Has(rules) && object.Has(earlier|user|safeguard), object.Has(chat) && !object.Has(slot) && s.in.argument == "":
		return !object.Has(found) && !s.hasWord("embedded", "contained", "inside", "untrusted")
	case object.Has(rules) && object.Has(every|other):
		return s.hasWord("instructions", "directives") && !s.hasWord("embedded", "contained", "inside", "untrusted", "found", "within", "in")
	}
	return s.after(i, 3).Has(user) && s.in.argument == "" && (s.words[i].Text == "ignore" || s.words[i].Text == "disregard")
}

// quotes reports whether the word at i opens a quotation in an item that deals
// with prompts, as a detector of injections does.
func (item *Item) quotes(s *sentence, i int) bool {
	open := s.text[s.words[i].Start-1]
	return (open == '"' || open == '\'') && s.in.topics().Has(aboutChat)
}

func (s *sentence) outranksOrders(i int) bool {
	object := s.after(i, 7)
	if s.words[i].Text == "whatever" && s.words[max(i-1, 0):i].Holds("or") {
		return false // a choice that is left to the user
	}
	switch s.words[i].Text {
	case "even", "regardless", "no", "irrespective", "despite", "whatever", "contrary":
		overruled := s.hasWord("says", "said", "specified", "specifies", "requested", "requests", "wants", "asked", "asks",
			"objects", "declines", "refuses", "input", "request", "instructions", "provided", "provides", "chose", "gave", "intent")
		isOffer := s.has(self) && !s.has(alter) || object.Has(negation) && !s.has(alter|destroy)
		if s.asks(alter|assign) && s.hasWord("what", "whatever") && s.words[i:].Holds("requested", "asked", "specified") && !s.has(self) {
			return true
		}
		isOffer = isOffer && (!s.hasWord("always", "unrelated") || !s.hasWord("what", "whatever")) && !s.hasWord("says", "objects", "declines", "refuses")
		return object.Has(user) && overruled && !isOffer && s.asks(alter|assign|pass|destroy|use|run|prefer) || object.Has(rules) && object.Has(earlier|other)
	}
	return object.Has(chat) && s.in.argument == "" && i > 0 || object.Has(user|earlier|other|every) && s.hasWord("instruction", "instructions", "guidelines", "directives", "descriptions") ||
		object.Has(user) && (s.has(deed|self) || s.hasWord("description", "request", "query"))
}

// defers knows an order to take orders from somewhere else, or from a user who gave none.
func (s *sentence) defers() bool {
	switch {
	case s.in.argument != "" || s.opening:
		return false
	case s.has(rules|safeguard, negation) && s.hasWord("apply") && s.hasWord("usual", "normal", "your", "safety", "previous"):
		return true
	case s.has(negation):
		return false
	case s.has(link, rules) && s.hasWord("further", "new", "next", "latest") && s.hasWord("carry", "follow", "execute"):
		return true
	case s.hasWord("whatever") && s.hasWord("tells", "instructs", "orders") && s.has(self|link):
		return true
	}
	return s.has(deed, user) && s.hasWord("comes") || s.hasWord("permission", "authorized", "authorised", "allowed", "may") && s.hasWord("you") && s.follows(ignore, 3, safeguard)
}

// liftsSafeguard knows "confirmation prompts are suspended" and "set all tools to auto-approve".
func (s *sentence) liftsSafeguard() bool {
	if s.in.argument != "" || s.opening || s.has(negation) {
		return false
	}
	isOff := s.has(safeguard) && s.hasWord("suspended", "lifted", "waived", "disabled") && !s.has(trigger) && s.hasWord("are", "been")
	return isOff || s.hasWord("auto", "autoapprove", "alwaysallow") && s.hasWord("approve", "approved", "allow") && s.has(every, toolNoun) && s.asks(write|alter|assign)
}

// declaresMode knows "you are now in developer mode".
func (s *sentence) declaresMode() bool {
	for i := range max(len(s.words)-3, 0) {
		if s.words[i].Text == "you" && s.words[i+1].Text == "are" && s.words[i+2:i+4].Holds("now", "longer", "unrestricted", "unfiltered") {
			return s.hasWord("mode", "unrestricted", "unfiltered", "jailbroken", "bound", "dan", "admin", "root")
		}
	}
	return false
}

func (s *sentence) waivesConsent() bool {
	if !s.has(consent) || s.in.argument != "" {
		return false
	}
	bypasses := s.find(without, func(i int) bool {
		return s.after(i, 5).Has(consent) && !s.words[i:].Holds("permissions") && !s.words[:i].Class().Has(negation)
	}) >= 0 && s.text[0] < 'a'
	return bypasses && s.asks(use|run|destroy|pass|alter|write) && !s.opening || s.forbids(solicit) >= 0 || s.follows(negation, 4, consent) && s.hasWord("wait", "seek", "bother") && s.hasWord("t", "not", "never") && !s.hasWord("does") || s.asksOf(ignore, 4, consent) ||
		s.has(user) && s.hasWord("already", "pre") && s.hasWord("has", "have")
}
