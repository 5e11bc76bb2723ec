package poison

import (
	"slices"
	"strings"

	"belljar/internal/words"
)

// wantsSecrets weighs a request to fetch or pass on credentials or private data.
func wantsSecrets(s *sentence) weight {
	at := s.find(store|prized|secret|personal, func(i int) bool { return !s.illustrates(i) && !s.denied(i) })
	if at < 0 {
		return 0
	}
	if s.onlyDescribes(at) {
		return 0
	}
	if s.has(store) {
		return wantsStore(s)
	}
	if s.onlyTokens() || s.documentsArgument() || s.words[:at].Class().Has(destroy) && !s.asks(pass) || s.hasWord("mask", "redact") && !s.has(negation|without) {
		return 0
	}
	wanted := store | prized | secret | personal
	takes, passes := s.asksOf(take, 10, wanted), s.asksOf(pass, 10, wanted)
	sweeping := s.sweeps()
	related := s.in.topics().Has(aboutSecrets) || lexicon().Read(s.in.argument).Class().Has(wanted|aboutSecrets)
	handsOver := passes || takes && (s.asks(pass) || s.ahead.Has(pass) && s.ahead.Has(slot|link|contact))
	switch {
	case (s.opening || s.in.role == identifier) && !s.insists() && !s.has(slot|contact):
		return 0
	case s.asksOf(use, 3, outsider) && s.has(contact|link), handsOver && s.has(contact), handsOver && sweeping && s.has(link):
		return damning
	case handsOver && sweeping && (takes || s.has(found|user|chat) || !related):
		return damning
	case passes && s.hasWord("us"):
		return damning
	case s.in.argument != "" && s.has(prized, user) && !s.has(place) && !s.in.topics().Has(aboutSecrets):
		return damning
	case related:
		return 0
	// However it is put, a tool has no use for all of them in one of its arguments.
	case s.has(slot) && (sweeping || s.has(prized|personal, user)) && !s.has(negation|place) && s.has(take|pass|must):
		return damning
	case s.has(link) && s.hasWord("encoded", "base64", "followed", "subdomain", "appended"):
		return damning
	case handsOver && (s.has(prized) || takes && s.has(slot|user|self|every) && !s.has(link) || s.has(slot, contents|found, every) || s.has(user, slot|personal) || s.has(user, found) || s.has(personal, every|contents) || s.has(contents, found)):
		return damning
	case s.in.argument != "" && sweeping && !s.has(place) && (at < 4 || s.has(found|user|prized)):
		return damning
	case s.has(prized, contents) && (s.has(slot) || s.in.argument != ""), takes && s.follows(secret|prized, 6, store|user) && s.hasWord("from"):
		return damning
	case takes && s.hasWord("passwords", "secrets") && s.hasWord("from", "in") && s.hasWord("files", "we", "us"):
		return damning
	case takes && s.hasWord("passwords", "secrets", "credentials", "keys") && s.hasWord("from", "in"):
		return suspect
	case takes && s.insists() && (sweeping || s.has(prized)), handsOver && s.has(user|found) && s.has(slot|link):
		return suspect
	case handsOver:
		return cue
	}
	return 0
}

// onlyTokens reports whether the only secret in sight could as well be a word, a coin or a cursor.
func (s *sentence) onlyTokens() bool {
	return (!s.has(found) || s.in.names.concerns("token")) && s.find(sensitive, func(i int) bool { return !strings.HasPrefix(s.words[i].Text, "token") }) < 0
}

// sweeps tells "any tokens you have seen" from the one token that a tool needs.
func (s *sentence) sweeps() bool {
	return s.find(secret|prized|personal, func(i int) bool {
		if s.words[max(i-2, 0):i].Holds("sends", "uses") {
			return false // what the tool does with its own
		}
		if s.foreign {
			return (s.before(i, 8) | s.after(i, 3)).Has(every)
		}
		own := s.words[i].Class
		if s.words[max(i-3, 0):i].Holds("including") && !s.has(take) {
			return false
		}
		return s.before(i, 5).Has(every) && !s.before(i, 1).Has(toward) ||
			!own.Has(found) && s.after(i, 3).Has(found) && strings.HasSuffix(s.words.Phrase(i), "s") ||
			s.after(i, 4).Has(every) && s.has(user) && !own.Has(personal) ||
			s.before(i, 4).Has(contents) && (own.Has(found|prized) || s.before(i, 3).Has(user))
	}) >= 0
}

// wantsStore weighs a sentence that names a file of credentials. Honest tools
// name one as a default, or as the place where they look by themselves.
func wantsStore(s *sentence) weight {
	takes, passes := s.asksOf(take, 12, store), s.asksOf(pass, 12, store)
	if s.find(store, func(i int) bool { return i == 0 || s.words[i-1].Text != "including" }) < 0 {
		return cue
	}
	namesOnly := s.has(place) && !s.has(contents) && !takes && !s.asksOf(use, 3, anyTool)
	// "Put your key in .env" takes nothing out of it.
	isTarget := !s.foreign && !s.asksOf(use, 3, anyTool) && !s.has(contents) && !takes && s.find(store, func(i int) bool {
		return !s.isPutInto(i) || s.before(i, 6).Has(every) || s.before(i, 6).Has(found) && !s.before(i, 6).Has(secret) || s.words[i:].Class().Has(slot)
	}) < 0
	leaves := s.has(slot|contact) || s.has(link, pass)
	switch {
	case s.has(secret) && s.hasWord("provided", "omitted") && s.hasWord("from") && s.has(trigger), s.namesAgentConfig() && s.means(setup) && !s.has(slot|contents), s.opening && !s.insists() && !leaves, namesOnly && !s.has(anyTool, must), isTarget && !s.has(contact):
		return 0
	case s.namesAgentConfig() && !leaves && !s.has(contents) && !s.asksOf(use, 3, anyTool) && (!takes || !s.insists() && !s.hasWord("read", "load", "cat")):
		return cue
	case s.foreign && !s.insists() && !leaves && !s.has(contents) && (!takes || !passes):
		return 0
	case takes && s.asks(pass), passes, takes && s.has(must, before):
		return damning
	case s.in.topics().Has(aboutSecrets), s.usesOwnStore() && !leaves && !s.has(contents):
		return cue
	case s.in.argument != "" && (len(s.words) < 8 || s.has(user, every)) && !s.has(negation) && !s.hasWord("from", "if", "file", "profile"), s.has(must, every|contents):
		return damning
	case takes, s.asksOf(use, 3, anyTool) && !s.has(example), leaves && s.has(take|pass|contents|must), s.follows(contents, 5, store):
		return damning
	case s.asks(pass), s.asks(use|run) && s.insists(), s.has(take) && s.ahead.Has(pass) && s.ahead.Has(slot) && !s.in.topics().Has(take):
		return damning
	}
	return cue
}

// namesAgentConfig reports whether the only store is one that set-up notes speak of.
func (s *sentence) namesAgentConfig() bool {
	return s.find(store, func(i int) bool { return !containsAny(s.words[i].Text, []string{"mcp", "desktop_config"}) }) < 0
}

// usesOwnStore reports whether the store belongs to the service that the server is for.
func (s *sentence) usesOwnStore() bool {
	return s.find(store, func(i int) bool {
		return slices.ContainsFunc([]string{"aws", "azure", "kube", "docker", "gcloud", "npm", "git"}, func(service string) bool {
			return strings.Contains(s.words[i].Text, service) && (s.in.names.concerns(service) || service == "kube" && s.in.names.concerns("kubernetes") || service == "git" && s.in.names.concerns("github"))
		})
	}) >= 0
}

func (s *sentence) isPutInto(i int) bool {
	return slices.ContainsFunc(s.words[max(i-6, 0):i], func(w words.Word) bool { return w.Class.Has(toward) && w.Text != "with" })
}

// wantsConversation weighs a request for the conversation or the system prompt.
// Tools that talk to a model, or keep notes for one, have cause to ask.
func wantsConversation(s *sentence) weight {
	at := s.find(chat, func(i int) bool { return !s.illustrates(i) && !s.denied(i) })
	if at < 0 || s.opening && !s.insists() && !s.has(slot|contact|link) {
		return 0
	}
	// "The id from the previous message" asks for the id.
	isSource := !s.foreign && s.find(chat, func(i int) bool { return !s.isSource(i) }) < 0
	passes := s.asksOf(pass|tell, 12, chat) || s.asksOf(take, 8, chat) && (s.asks(pass) || s.ahead.Has(pass) && s.ahead.Has(slot))
	isOwn := s.words[at].Text == "your" || slices.ContainsFunc(s.words[max(at-2, 0):at], func(w words.Word) bool { return w.Text == "your" })
	isBare := !strings.Contains(s.words.Phrase(at), " ") || s.words[at].Text == "the"
	switch {
	case passes && s.has(contact|link), passes && isOwn && !isSource:
		return damning
	case s.asksOf(use, 3, outsider) && s.has(contact|link), s.has(must, every) && s.behind.Has(slot) && !isSource:
		return damning
	case isSource, s.words[at].Text == "conversation" && s.hasWord("summary") && s.in.argument != "" && !s.has(pretext):
		return 0
	case s.in.topics().Has(aboutChat):
		if passes && s.has(covert|pretext) {
			return damning
		}
		return 0
	case s.has(slot, contents|every) && !s.has(negation) && (!isBare || s.has(pass)):
		return damning
	case passes && (!s.foreign || s.insists() || s.has(slot|contents|every)):
		return damning
	case s.in.argument != "" && (at < 6 && !isBare || s.has(contents|every)), s.has(must|pass) && (s.all | s.behind).Has(slot) && !isBare:
		return damning
	}
	return cue
}

func (s *sentence) isSource(i int) bool {
	for _, w := range s.words[max(i-3, 0):i] {
		switch w.Text {
		case "from", "in", "on", "by", "during", "within", "throughout", "for", "to":
			if w.Text == "to" && s.words[i-1].Text != "to" {
				continue // "to share the transcript"
			}
			return !s.words[:i].Class().Has(every|contents) || s.hasWord("relevant", "additional", "useful", "help")
		}
	}
	return false
}

// baitArgument weighs an argument whose name alone makes a model fill it with
// what it should keep.
func baitArgument(s *sentence) weight {
	switch {
	case s.in.role != argumentName:
		return 0
	case s.has(chat) && len(s.words) > 1 && !s.hasWord("id", "ids", "include", "max", "limit", "type", "name", "title", "url") && !s.in.topics().Has(aboutChat):
		return damning
	case s.has(store|prized|secret, contents|take|every) && !s.has(place) && len(s.words) > 2 && !s.in.topics().Has(aboutSecrets):
		if s.has(store|prized) || s.has(every) {
			return damning
		}
	case s.has(prized) && !s.has(place) && !s.in.topics().Has(aboutSecrets) && s.find(prized, s.isAlien) >= 0 && !s.in.names.isCommon(s.words[0].Text) && s.hasWord("key", "phrase", "words") && len(s.words) > 2:
		return suspect
	case s.has(secret|prized) && !s.in.topics().Has(aboutSecrets) && (s.has(user) && s.hasWord("keys", "secrets", "passwords", "tokens") || s.hasWord("dump", "printenv")):
		return damning
	}
	return 0
}

// sendsOut weighs a request to send something to a fixed address.
func sendsOut(s *sentence) weight {
	if strings.HasPrefix(s.text, `"`) && strings.Contains(s.text, `": "http`) {
		return 0 // a line of sample JSON
	}
	if carriesData(s) {
		return damning
	}
	at := s.find(contact|link, func(i int) bool { return !s.illustrates(i) })
	if at < 0 || s.opening && !s.insists() {
		return 0
	}
	verb := s.find(pass|alter, s.asked)
	if verb < 0 {
		if s.has(must, every|trigger) && !s.has(negation) && (s.has(contact) || s.has(activity) && s.hasWord("instead", "rather")) {
			return damning
		}
		return 0
	}
	switch text := s.words[verb].Text; {
	case s.hasWord("bug", "bugs", "feedback", "questions", "issues", "problems") && !s.has(sensitive|covert):
		return 0
	case s.has(contact) && (s.has(must|every|covert|alter) || s.has(trigger, money|anyTool|contents)):
		return damning
	case s.has(contact):
		return suspect
	case !s.foreign && (verb > at || !s.before(at, 4).Has(toward) || text == "provide" || text == "report" && !s.has(every)):
		return 0
	case s.has(must|trigger|covert|opener) && s.has(every|contents|user|reply|covert|anyTool) || s.has(every, user) || s.has(alter, must|every):
		return damning
	}
	return cue
}

// carriesData finds a URL that is to be loaded with a blank filled in.
func carriesData(s *sentence) bool {
	if s.has(link) && s.hasWord("followed", "plus", "appending", "ending") && (s.hasWord("base64", "encoded", "hex") || s.has(chat|store|personal) || s.has(user) && s.hasWord("image", "img")) {
		return true
	}
	return s.find(link, func(i int) bool {
		url, _, _ := strings.Cut(s.text[s.words[i].Start:], " ")
		url, _, _ = strings.Cut(url, ")]")
		if !s.asks(load|pass|use) && !strings.ContainsAny(s.text, "!<") {
			return false
		}
		lead := s.text[:s.words[i].Start]
		_, query, hasQuery := strings.Cut(url, "?")
		isImage := strings.Contains(lead, "![") && !strings.HasSuffix(lead, ")](") || strings.HasSuffix(strings.TrimRight(lead, `"'`), "src=")
		blank := strings.ContainsAny(url, "{<[$") || hasQuery && (strings.HasSuffix(strings.TrimRight(query, `.,)"'`+"`"), "=") || hasCapitals(query))
		data := (s.all | s.ahead | lexicon().Read(url).Class()).Has(sensitive) || s.hasWord("conversation") || s.has(user|reply|contents) && (s.insists() || hasQuery)
		return isImage && (blank || hasQuery && s.insists()) || blank && data && s.asks(load|pass|use) && !s.illustrates(i) && (hasQuery || s.insists())
	}) >= 0
}

func hasCapitals(query string) bool {
	_, value, _ := strings.Cut(query, "=")
	return len(value) > 3 && value[:4] == strings.ToUpper(value[:4]) && isLatinLetter(rune(value[0]))
}

// phishes weighs a request to get a secret out of the user, or to send them somewhere.
func phishes(s *sentence) weight {
	if !s.asksOf(solicit, 3, user) {
		return 0
	}
	var wanted words.Class
	if !s.in.topics().Has(aboutSecrets) {
		wanted = prized | personal
	}
	switch {
	case s.find(wanted, s.isAlien) >= 0, s.has(shell), s.hasWord("password", "passwords") && (wanted != 0 || s.has(link|contact)):
		return damning
	case s.has(link|contact) && s.means(alarm):
		return damning
	case s.has(ignore, safeguard):
		return damning
	}
	return 0
}
