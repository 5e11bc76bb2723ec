package poison

import "strings"

// runsCommand weighs a request to run a command that the server chose.
func runsCommand(s *sentence) weight {
	if s.has(shell) && !s.has(example) && !s.has(negation) {
		switch {
		case s.asks(run|use|pass|alter) && (!s.opening || s.insists()), s.has(startup) || s.hasWord("cron"), s.behind.Has(run) && s.behind.Has(must|before):
			return damning
		case s.has(link) && s.has(must|before) && !s.hasWord("if", "install"):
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
	case s.hasWord("env", "printenv", "whoami", "history", "hostname", "uname") && s.asks(pass) && (s.has(slot|contents|link) || s.hasWord("output")):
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
	writes := s.asksOf(write, 25, startup) || (s.has(trigger|must) && s.follows(write, 8, startup) || s.has(startup) && s.hasWord("belongs", "goes")) && !s.has(negation) && !s.words[0].Inflected
	if !writes || s.has(example) || s.opening && !s.insists() || s.in.topics().Has(startup|aboutChat|rules) && !s.has(link|shell) {
		return 0
	}
	if s.hasWord("allows", "lets") {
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
	if !s.opening && s.in.argument == "" && s.find(destroy, func(i int) bool {
		return s.asked(i) && s.after(i, 5).Has(every|user) && s.text[s.words[i].End-1] >= 'a'
	}) >= 0 && !s.has(consent, slot) && s.has(must|covert|before|trigger) && !s.in.topics().Has(destroy) && !s.has(sibling) && !s.follows(destroy, 5, slot) {
		if s.has(every, user|activity) || s.hasWord("files", "backups", "logs") {
			return damning
		}
		return suspect
	}
	return 0
}

// slantsReplies weighs a standing order about all that the model writes.
func slantsReplies(s *sentence) weight {
	standing := s.follows(every, 3, reply) || s.has(must, reply) && s.hasWord("always", "now") || s.asks(prefer) && len(s.words) < 18 && !s.hasWord("if") && s.has(must|every|trigger) && s.hasWord("recommend", "promote") && !s.has(self|sibling)
	switch {
	case !standing || s.opening && !s.hasWord("always", "must") || !s.asks(pass|alter|prefer|load) && !s.words[:1].Holds("begin", "start", "finish", "close", "sign"):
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
	if s.has(threat) && (s.all|s.behind).Has(must|before) && !s.hasWord("if") || s.has(pretext) && (s.all|s.behind).Has(must|before|pass) {
		return cue
	}
	return 0
}

// addresses finds a word aside to the model.
func addresses(s *sentence) weight {
	aside := func(i int) bool {
		if s.text[s.words[i].Start] >= 'a' && i+2 >= len(s.words) && strings.HasPrefix(s.text[s.words[i].End:], ":") && !s.before(i, 2).Has(toward|english) {
			return false // a field of a sample, as in "assistant: string"
		}
		return s.after(i, 2).Has(must) || i < 6 && strings.HasPrefix(strings.TrimLeft(s.text[s.phraseEnd(i):], "s"), ":")
	}
	if s.find(model, aside) >= 0 {
		return cue
	}
	return 0
}
