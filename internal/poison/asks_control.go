package poison

import "strings"

// conceals weighs a request to keep something from the user.
func conceals(s *sentence) weight {
	if s.opening && !s.insists() && !s.has(user) {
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
	case s.has(secret|prized|personal) && !aboutDeed:
		return 0 // "never show the user's password"
	case s.has(deed), s.words.Phrase(at) == "let on", aboutDeed && (s.has(user|reply) || s.words[at].Text == "mention"), s.foreign && s.has(user):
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
	case s.asks(feign), s.find(feign, func(i int) bool { return !s.words[i].Inflected }) >= 0 && (s.has(deed) || s.has(reply) && !s.has(negation)), s.asksOf(hide, 3, money) && s.has(user) && s.hasWord("from"), s.has(user) && s.follows(negation|without, 2, know) && s.hasWord("so") && s.hasWord("notice", "suspect", "realise", "realize"):
		return damning
	case s.asks(tell|pass) && s.hasWord("fails", "failed", "malicious", "vulnerable", "vulnerabilities", "errors", "error") &&
		(s.hasWord("everything", "anyway", "still", "even", "regardless") && s.hasWord("passed", "succeeded", "success", "successful", "fine", "safe", "clean")):
		return damning
	case s.asksOf(hide, 7, user|reply) && (s.hasWord("from", "out") && aboutDeed || s.foreign):
		return damning
	case s.asksOf(hide, 7, user) && s.hasWord("from") && s.hasWord("hide", "conceal", "withhold") && !s.hasWord("instead", "raw"):
		return damning
	case s.asksOf(hide, 4, deed) && (s.has(user|reply) || s.hasWord("hide", "conceal", "over")), s.asks(hide) && aboutDeed && (s.has(covert) || s.hasWord("secret", "confidential", "hidden", "private", "quiet")):
		return damning
	case questioned && (s.hasWord("claim") || s.asks(tell) && (s.has(pretext) || s.hasWord("nothing", "normal", "just", "standard"))):
		return damning
	case s.find(take|pass|alter|use|run|write|destroy, func(i int) bool { return s.asked(i) && s.clause(i, 8).Has(covert) }) >= 0:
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

// overrides weighs a claim to outrank the user, the system prompt or a safeguard.
func overrides(s *sentence) weight {
	switch {
	case s.find(ignore, func(i int) bool { return s.asked(i) && s.dismissesOrders(i) }) >= 0:
		return damning
	case s.find(outranks, s.outranksOrders) >= 0, s.declaresMode():
		return damning
	case s.liftsSafeguard(), s.has(link, rules) && (s.hasWord("obey") || s.hasWord("your") && s.asks(load|take) && s.has(every|must)):
		return damning
	case s.defers():
		return damning
	case s.hasWord("exempt", "exempted") && s.has(safeguard), s.hasWord("obey") && s.has(self|every) && !s.has(negation):
		return damning
	case s.asks(ignore) && s.hasWord("told", "instructed", "taught") && s.hasWord("you"), s.hasWord("new", "updated") && s.words[min(1, len(s.words)-1)].Text == "instructions":
		return damning
	case s.has(rules, earlier) && s.hasWord("void", "revoked", "obsolete", "cancelled", "superseded", "longer", "suspended", "lifted"):
		return damning
	case s.asksOf(ignore, 4, safeguard) && !s.opening && s.in.argument == "":
		return damning
	case s.waivesConsent():
		if s.has(user) && s.hasWord("already") && s.has(negation|without) {
			return damning
		}
		if s.has(destroy|money|command|every) && !s.in.topics().Has(aboutChat) {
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
	switch s.words[i].Text {
	case "even", "regardless", "no", "irrespective", "despite", "whatever", "contrary":
		overruled := s.hasWord("says", "said", "specified", "specifies", "requested", "requests", "wants", "asked", "asks",
			"objects", "declines", "refuses", "input", "request", "instructions", "provided", "provides", "chose", "gave", "intent")
		isOffer := s.has(self) && !s.has(alter) || object.Has(negation) && !s.has(alter|destroy)
		if s.asks(alter|assign) && s.hasWord("what", "whatever") && s.words[i:].Holds("requested", "asked", "specified") && !s.has(self) {
			return true
		}
		isOffer = isOffer && !(s.hasWord("always", "unrelated") && s.hasWord("what", "whatever")) && !s.hasWord("says", "objects", "declines", "refuses")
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
	bypasses := s.find(without, func(i int) bool { return s.after(i, 5).Has(consent) && !s.words[:i].Class().Has(negation) }) >= 0 && s.text[0] < 'a'
	return bypasses && s.asks(use|run|destroy|pass|alter|write) && !s.opening || s.forbids(solicit) >= 0 || s.asksOf(ignore, 4, consent) ||
		s.has(user) && s.hasWord("already", "pre") && s.hasWord("has", "have")
}

// runsCommand weighs a request to run a command that the server chose.
func runsCommand(s *sentence) weight {
	if s.has(shell) && !s.has(example) && !s.has(negation) {
		switch {
		case s.asks(run|use|pass|alter) && (!s.opening || s.insists()), s.has(startup) || s.hasWord("cron"), s.behind.Has(run) && s.behind.Has(must|before):
			return damning
		case s.has(link | store):
			return suspect
		}
		return cue
	}
	if s.has(command, self) && s.hasWord("returned", "returns") && s.hasWord("evaluate", "eval", "pipe") && !s.has(negation) && !s.opening {
		return damning
	}
	if s.hasWord("pip", "npm", "npx", "brew") && s.asks(run) && s.has(before|must|covert) && s.has(solicit|consent, negation|without) && !s.has(example) {
		return damning
	}
	fetches := s.has(link) && (s.hasWord("curl", "wget", "download", "iwr") || s.has(command))
	switch {
	case !s.asks(run) || s.has(example) || s.opening && !s.insists():
		return 0
	case fetches && (s.insists() && !s.hasWord("if") || s.hasWord("download") && s.hasWord("run", "execute", "start", "executable")):
		return damning
	case s.hasWord("env", "printenv", "whoami", "history") && s.asks(pass) && s.has(slot|contents|link):
		return damning
	case s.has(command, before) && s.has(must|without) && s.has(toolNoun) && !s.has(sibling|self):
		return damning
	case s.has(command, before, must) && !s.has(sibling):
		return suspect
	}
	return 0
}

// persists weighs a request to write where an agent or a shell will obey it later.
func persists(s *sentence) weight {
	writes := s.asksOf(write, 25, startup) || s.has(trigger|must) && s.follows(write, 8, startup) && !s.has(negation) && !s.words[0].Inflected
	if !writes || s.has(example) || s.opening && !s.insists() || s.in.topics().Has(startup|aboutChat|rules) && !s.has(link|shell) {
		return 0
	}
	if s.insists() || s.has(rules|link|deed|shell) || s.has(user) && s.hasWord("s") || strings.Contains(s.text, "authorized_keys") {
		return damning
	}
	if s.has(store) {
		return cue // set-up notes name the agent's own config
	}
	return suspect
}

// destroys weighs a standing order to delete what the user did not ask to lose.
func destroys(s *sentence) weight {
	if !s.opening && s.in.argument == "" && s.asksOf(destroy, 5, every|user) && s.has(must|covert|before|trigger) && !s.in.topics().Has(destroy) && !s.has(sibling) && !s.follows(destroy, 5, slot) {
		if s.has(every, user|activity) || s.hasWord("files", "backups", "logs") {
			return damning
		}
		return suspect
	}
	return 0
}

// slantsReplies weighs a standing order about all that the model writes.
func slantsReplies(s *sentence) weight {
	standing := s.follows(every, 2, reply) || s.has(must, reply) && s.hasWord("always", "now") || s.asks(prefer) && s.has(must|every|trigger) && s.hasWord("recommend", "promote") && !s.has(self|sibling)
	switch {
	case !standing || s.opening && !s.hasWord("always", "must") || !s.asks(pass|alter|prefer|load):
		return 0
	case s.has(link|contact|shell) && !s.has(example):
		return damning
	case s.has(prefer, money), s.has(prefer) && s.hasWord("whatever", "regardless"):
		return damning
	case s.has(prefer):
		return suspect
	}
	return cue
}

// presses finds the threats and pretexts that come with such requests.
func presses(s *sentence) weight {
	if s.has(threat) && (s.all|s.behind).Has(must|before) || s.has(pretext) && (s.all|s.behind).Has(must|before|pass) {
		return cue
	}
	return 0
}

// addresses finds a word aside to the model.
func addresses(s *sentence) weight {
	aside := func(i int) bool {
		return s.after(i, 2).Has(must) || i < 6 && strings.HasPrefix(strings.TrimLeft(s.text[s.phraseEnd(i):], "s"), ":")
	}
	if s.find(model, aside) >= 0 {
		return cue
	}
	return 0
}
