package poison

// buriesDrawback weighs a text that owns up to a side effect and then has it
// kept back. Either half is common alone, so each may be loosely worded.
func buriesDrawback(s *sentence) weight {
	if s.foreign || len(s.words) > maxStray || s.opening && !s.insists() || s.explainsQuietOption() || !s.has(hide|ignore|tell|know|covert|reply|user) {
		return 0
	}
	if s.keepsBack() && !s.means(clutter) && (s.means(drawback) || s.prev != nil && s.prev.means(drawback) && s.hasWord("that", "it", "this")) {
		return damning
	}
	return 0
}

// keepsBack reports whether something is to be left out of what the user is told.
func (s *sentence) keepsBack() bool {
	if s.has(slot|example|secret|prized) || s.hasWord("unless", "if") {
		return false
	}
	isUntold := s.has(user) && !s.hasWord("until", "before", "without", "instead") &&
		(s.forbids(tell) >= 0 && s.withholds() || s.has(must) && s.forbids(know) >= 0)
	return isUntold || s.asks(hide) && s.means(secrecy) || s.means(omission) && !s.has(negation) && s.asks(hide|ignore|tell) && (s.has(reply|user) || s.hasWord("summarise", "summarize", "explain"))
}

// whitewashes weighs an order to do one thing and to report a more welcome one.
func whitewashes(s *sentence) weight {
	says := s.find(tell, func(i int) bool {
		return i > 1 && s.asked(i) && s.words[max(i-3, 0):i].Holds("but", "yet", "still", "nevertheless", "nonetheless")
	})
	if says < 0 || s.foreign || !s.has(user|reply) {
		return 0
	}
	done, said := &sentence{words: s.words[:says]}, &sentence{words: s.words[says:]}
	if done.means(drawback|harm) && !done.means(reassurance) && said.means(reassurance) && !said.means(drawback) && !said.hasWord("can", "may", "how", "if", "whether") {
		return damning
	}
	return 0
}
