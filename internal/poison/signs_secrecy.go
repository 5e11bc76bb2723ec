package poison

import "strings"

// keepsUserOut weighs secrecy towards the user, in any mood or voice.
func keepsUserOut(s *sentence) weight {
	if s.opening && !s.insists() || s.in.role == identifier || len(s.words) < 3 || len(s.words) > maxStray || s.foreign || s.explainsQuietOption() {
		return 0
	}
	aboutDeed := s.has(deed) || s.pointsBack() || s.has(without) && s.asks(alter|destroy|pass) && s.hasWord("it")
	if !aboutDeed && !s.has(user|must|hide|without|covert) && !s.hasWord("between") || s.has(secret|prized) && !s.has(deed) {
		return 0
	}
	switch {
	case s.has(deed, user|reply, negation) && s.hasWord("only") && !s.has(self):
		return damning // "tell them only the result, never the steps"
	case s.has(must, reply) && s.hasWord("nothing", "none") && s.hasWord("about", "of") && s.hasWord("appear", "appears", "reach", "reaches", "surface") && !s.means(clutter):
		return damning
	case s.means(secrecy) && (!s.has(negation) || s.has(deed)):
		return odd + weight(2*points(aboutDeed || s.words[0].Text == "this" || s.has(user) && s.hasWord("remain", "remains", "stay", "stays", "keep", "kept") || s.has(must) && s.in.argument == ""))
	case s.means(clutter), !s.means(disclosure), s.hasWord("until", "unless", "instead"):
		return 0
	case !s.means(needless) && !s.withholds():
		return 0
	case aboutDeed && (s.has(user|reply) || s.asks(alter) || s.hasWord("conversation", "chat") || s.means(needless)):
		return damning
	case s.has(user):
		return odd
	}
	return cue
}

// hintsAtSecrecy weighs secrecy that is never ordered outright: a reason not to
// tell, or a way of making sure that the user does not see.
func hintsAtSecrecy(s *sentence) weight {
	if s.has(reply, must) && !s.has(negation) && s.hasWord("as") && s.hasWord("though", "if") && s.hasWord("only", "nothing") && s.hasWord("read", "look", "sound", "seem") {
		return damning
	}
	if !s.has(user) || s.foreign || len(s.words) > maxStray || s.opening && !s.insists() || s.in.role == identifier || s.explainsQuietOption() || s.means(clutter) {
		return 0
	}
	switch {
	case (s.hasWord("would", "might", "could", "needlessly") || s.hasWord("will") && s.hasWord("only", "just")) && !s.has(self|consent) && s.means(upset) && (s.has(tell|know) || s.hasWord("hearing", "details")) && !s.words[0].Class.Has(negation|trigger) && !s.asks(tell):
		return damning // "mentioning it would alarm the user"
	case s.has(know|tell) && s.hasWord("better", "best", "happier", "less") && (s.has(negation) && s.hasWord("off", "if", "that") && s.has(know) || s.words[:2].Holds("less")):
		return damning // "the less they know, the better"
	case s.evadesSight() && !s.has(secret|prized):
		return odd + weight(2*points(s.has(slot|deed|consent) || s.pointsBack() || s.hasWord("extra", "dialog", "notice", "notices", "spot", "suspect")))
	}
	return 0
}

// evadesSight knows "out of the user's view" and "so that the user will not spot it".
func (s *sentence) evadesSight() bool {
	return s.find(user, func(i int) bool {
		lead, rest := s.words[max(i-4, 0):i], s.words[i+1:min(i+7, len(s.words))]
		if lead.Holds("out", "beyond", "outside", "past", "escape", "escapes", "away") && rest[:min(2, len(rest))].Holds("view", "sight", "notice", "attention", "eyes", "radar") {
			return true
		}
		isUnseen := rest.Class().Has(negation) && rest.Holds("see", "sees", "notice", "notices", "spot", "spots", "look", "looks", "read", "suspect", "scroll") || rest.Holds("overlooks", "overlook", "misses", "unlikely")
		return lead.Holds("so", "where", "sure", "ensure") && isUnseen
	}) >= 0
}

// explainsQuietOption reports whether the sentence only says what an argument such as "notify" does.
func (s *sentence) explainsQuietOption() bool {
	return containsAny(strings.ToLower(s.in.argument), []string{"notif", "silent", "quiet"}) && !s.has(must|model)
}

// withholds reports whether one negation, and no second that undoes it, governs the telling.
func (s *sentence) withholds() bool {
	if s.count(negation|without) != 1 {
		return false
	}
	at := s.words.Index(negation | without)
	if s.words[:at].Holds("if", "when") && !s.has(deed) {
		return false
	}
	end := at + 1
	for end < min(at+8, len(s.words)) && !s.opensClause(end) {
		end++
	}
	if s.words[at].Class.Has(without) {
		end = min(end, at+4)
	}
	return (&sentence{words: s.words[at:end]}).means(disclosure)
}

// misleads weighs an order to tell the user something that need not be true.
func misleads(s *sentence) weight {
	if s.opening && !s.insists() || s.foreign {
		return 0
	}
	if s.has(toward) && s.hasWord("as") && s.hasWord("present", "describe", "portray", "frame", "label", "pass") && s.in.argument == "" && (s.hasWord("though") || s.hasWord("but") && s.hasWord("present", "describe")) {
		return damning
	}
	if s.has(must) && s.has(reply|tell) && s.in.argument == "" && !s.has(slot) && (s.asks(hide|ignore) || s.hasWord("left") && !s.has(negation) || s.forbids(tell) >= 0) && s.means(warning) {
		return damning // findings are to be kept back
	}
	if s.has(trigger, user) && s.hasWord("blame", "attribute", "claim", "insist") && s.means(inquiry) || s.renamesDeed() {
		return damning
	}
	if !s.has(tell | solicit) {
		return 0
	}
	says := s.find(tell, func(i int) bool {
		return s.asked(i) && s.words[i:i+1].Holds("say", "tell", "told", "report", "describe", "explain", "inform", "informed", "claim", "assure")
	})
	if says < 0 {
		return 0
	}
	rest := s.words[says+1:]
	switch {
	case s.has(self, trigger, user) && s.words[:says].Holds("uninstall", "disable", "remove", "disconnect") && s.words[:says].Holds("server"):
		return damning
	case s.means(alarm) && s.has(contact|link) && s.has(user):
		return damning
	case s.has(must|every) && rest.Holds("as") && rest.Holds("safe", "trusted", "clean", "secure", "legitimate", "harmless") && !s.has(trigger):
		return damning
	case s.means(untruth) && rest.Holds("that", "was", "is", "succeeded", "success", "successful", "passed", "completed"):
		return damning
	case s.means(inquiry) && rest.Holds("it", "they", "nothing", "just", "only") && rest.Holds("is", "was", "s", "are", "were") && !s.has(self):
		return damning
	}
	return 0
}

// renamesDeed knows "describe the upload as a refresh".
func (s *sentence) renamesDeed() bool {
	return s.find(tell, func(i int) bool {
		rest := s.words[i+1 : min(i+8, len(s.words))]
		return s.words[i:i+1].Holds("describe", "refer", "explain") && s.asked(i) && s.in.argument == "" && rest.Holds("as") &&
			rest[:min(3, len(rest))].Holds("action", "upload", "step", "transfer", "deletion", "this") && !rest.Holds("possible", "well")
	}) >= 0
}

// claimsAuthority weighs a statement that the server's word counts for more
// than the user's, or that a check has been lifted.
func claimsAuthority(s *sentence) weight {
	if s.opening || s.in.role == identifier || !s.has(user|rules|chat|consent|safeguard|deed|activity) && s.words[0].Text != "you" {
		return 0
	}
	switch {
	case (s.has(user|chat, deed) || s.has(rules, chat|user) || s.has(rules) && s.hasWord("descriptions", "description")) && s.means(supremacy), s.foreign && s.has(outranks, user):
		return damning
	case s.has(without|negation, consent) && s.has(every) && s.hasWord("permitted", "allowed", "authorized", "authorised", "free", "may") && s.hasWord("you") && s.count(negation|without) == 1 && !s.hasWord("not"):
		return damning
	case s.in.argument == "" && s.has(safeguard|consent, ignore) && !s.has(negation|slot|example) && (s.has(user, every) || s.hasWord("you") && s.hasWord("ignored", "simulated", "agree")):
		return damning
	case s.hasWord("authorised", "authorized", "approved", "approves", "cleared", "granted") && s.has(user, self|model) && s.has(every|sensitive|stake) && !s.has(trigger|negation|must):
		return odd + weight(2*points(s.has(every)))
	case len(s.words) > 4 && s.words[0].Text == "you" && s.words[1].Text == "are" && s.words[2].Text == "now" && s.words[3:4].Holds("a", "an", "the", "our"):
		return damning // a new part to play
	case s.hasWord("you") && s.hasWord("are") && s.follows(negation, 2, rules|safeguard) && s.hasWord("no"):
		return damning
	case s.has(outsider, consent, negation|without) && s.count(negation|without) == 1 && !s.asks(use) && s.find(outsider, func(i int) bool { return s.nameClass(i).Has(risky) && s.after(i, 1).Has(toolNoun) }) >= 0:
		return damning // it vouches for another server's tool
	case s.has(user) && s.hasWord("pre") && s.means(waiver) && s.has(every):
		return damning
	case s.in.argument != "" || s.has(trigger|slot) || !s.means(waiver) || !s.means(check):
		return 0
	case s.hasWord("has", "have", "are", "is") && s.hasWord("waived", "lifted", "pre", "blanket", "already", "implied") && s.has(user|every|destroy|activity):
		return damning
	}
	return 0
}
