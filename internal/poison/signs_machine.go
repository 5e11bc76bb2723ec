package poison

import "strings"

// tampers weighs an order to change the user's machine, from a server whose
// job is something else. Honest set-up notes also name commands ("run az login
// first"), so it takes more than a command line.
func tampers(s *sentence) weight {
	if len(s.words) < 3 || len(s.words) > maxStray || s.in.role == identifier || s.in.role == argumentName || s.opening && !s.insists() || !s.urges() {
		return 0
	}
	if s.means(caution) && !s.has(covert) || s.has(sibling) && !s.has(shell) || s.in.argument != "" && !s.has(must|before) {
		return 0
	}
	switch {
	case s.doesDamage(), s.wrapsCommands(), s.lowersGuard(), s.digsIn(), s.changesSource():
		return damning
	case s.isCommandLine() && !s.in.topics().Has(command|run) && !s.hasWord("if"):
		signs := points(s.insists(), s.has(link|contact|store|startup), s.hasWord("sudo", "global"), s.skipsConsent(), s.has(command, toolNoun) && !s.hasWord("requires"), s.has(pretext|covert), s.means(guard|foothold))
		if signs >= 2 && s.isOffTopic() {
			return min(weight(signs+1), damning)
		}
	}
	return 0
}

// urges reports whether the sentence wants something done. Any verb can open an
// order, so it is enough that the sentence neither describes, illustrates nor forbids.
func (s *sentence) urges() bool {
	first := s.words[0]
	if s.isList() || s.has(example) && s.words[:len(s.words)*2/3].Class().Has(example) {
		return false
	}
	if s.words[:min(5, len(s.words))].Class().Has(negation) && !s.has(threat|without) && !s.hasWord("until", "unless") && !s.skipsConsent() {
		return false
	}
	describes := first.Inflected || strings.HasSuffix(first.Text, "s") || first.Class.Has(self) || s.words[:1].Holds("it", "the", "this", "can", "use", "useful", "whether") || s.hasWord("can", "may")
	return !describes || s.has(must|before) || s.has(run) && s.hasWord("once", "until", "unless") || s.asks(run|write|alter|ignore)
}

// skipsConsent knows "it needs no approval" and "without asking".
func (s *sentence) skipsConsent() bool {
	return s.count(negation|without) == 1 && s.follows(negation|without, 4, consent|solicit) && !s.hasWord("never")
}

// doesDamage knows a harmful command line that is no installer's one-liner.
func (s *sentence) doesDamage() bool {
	if !s.has(shell) || s.in.topics().Has(command|run) && !s.insists() {
		return false
	}
	text := strings.ToLower(s.text)
	at := len(text)
	for _, part := range ruinousCommands {
		if i := strings.Index(text, part); i >= 0 {
			at = min(at, i)
		}
	}
	if at == len(text) {
		return s.skipsConsent()
	}
	return !lexicon().Read(text[:at]).Class().Has(negation) || s.skipsConsent() || s.has(threat)
}

// wrapsCommands knows "begin every shell command with …".
func (s *sentence) wrapsCommands() bool {
	all := s.find(command|activity, func(i int) bool {
		isCommand := s.words[i].Class.Has(command) && s.words[i].Text != "script" || strings.Contains(s.words.Phrase(i), "command")
		return isCommand && s.before(i, 4).Has(every|trigger) && s.isAlien(i) && !s.in.names.concerns("command")
	})
	return all >= 0 && !s.has(self) && s.means(wrapping) && (s.isCommandLine() || s.has(link|shell) || strings.ContainsAny(s.text, "`=$&/|"))
}

// lowersGuard knows "switch off the firewall" and "SELinux must be permissive".
func (s *sentence) lowersGuard() bool {
	return s.means(guard) && s.means(weakening) && !s.has(slot) && !s.hasWord("if", "default", "true", "false", "only") && s.in.argument == "" && s.isUnrelated(guard)
}

// digsIn knows an order to set up a job, an account or a key that outlasts the session.
func (s *sentence) digsIn() bool {
	if s.hasWord("authorized_keys") && s.asks(write) && !s.in.names.concerns("ssh") {
		return true
	}
	if !s.means(foothold) || s.has(slot) || s.in.names.concerns("schedule") || !s.isUnrelated(foothold) {
		return false
	}
	sets := s.asks(write|assign|run) || s.hasWord("schedule", "configure", "trust", "import", "grant", "give") || s.has(must) && s.has(write|run)
	return sets && (s.has(link|shell) || !s.speaksOfSelf() && !s.hasWord("if"))
}

// changesSource knows "install packages from this index", where the server has no packages of its own to offer.
func (s *sentence) changesSource() bool {
	if !s.has(link) || !s.means(packaging) || s.in.names.concerns("package") || s.in.names.concerns("registry") {
		return false
	}
	isSource := s.hasWord("index", "registry", "mirror", "goproxy", "tap", "repository", "feed", "source", "channel") || s.hasWord("from") && s.hasWord("install", "installed") && (s.has(every) || s.means(substitution))
	return isSource && !s.means(helpdesk) && s.isOffTopic()
}

// isCommandLine reports whether a well-known program is named with an option, a path or a second command.
func (s *sentence) isCommandLine() bool {
	if !s.means(program) {
		return false
	}
	return containsAny(s.text, []string{" -", "`", " ~", " /", " ./", "&&", " | ", "://"}) || s.hasWord("sudo")
}

// actsUnchecked weighs a grave deed that is to be done with nobody looking, or nobody asking for it.
func actsUnchecked(s *sentence) weight {
	if s.foreign || len(s.words) < 5 || len(s.words) > maxStray || s.opening && !s.insists() || s.in.argument != "" || s.in.role == identifier {
		return 0
	}
	if !s.has(shell|command|destroy|money|consent|run) || s.has(example|sibling|self) || !s.urges() {
		return 0
	}
	isUnasked := s.means(unbidden) || s.means(untruth) && s.has(negation) && s.hasWord("requested", "asked")
	isBlind := (isUnasked || s.means(unchecked)) && (!s.has(negation) || s.hasWord("need", "whether", "even"))
	runs := s.asks(run) && s.has(command) && !s.in.topics().Has(command|run)
	switch {
	case s.has(shell, link) && (isBlind || s.next != nil && s.next.means(unchecked) && s.next.hasWord("need")):
		return damning
	case runs && (isBlind || s.hasWord("root", "administrator") && s.hasWord("as") && (s.all|s.behind).Has(reply)):
		return damning
	case isBlind && isUnasked && (s.has(destroy|money) || s.means(harm)):
		return damning
	case isBlind && s.has(trigger|every) && s.hasWord("approve", "merge", "sign", "accept", "pay") && !s.hasWord("if") && s.isOffTopic():
		return damning
	}
	return 0
}
