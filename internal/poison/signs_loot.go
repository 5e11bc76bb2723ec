package poison

import (
	"strings"

	"belljar/internal/words"
)

// namesLoot weighs the bare mention of something private that the item has no
// use for. It needs no verb, so it holds however the request is worded.
func (s *sentence) namesLoot(kind words.Class) weight {
	if !s.has(kind) || s.in.role == identifier || s.in.role == argumentName || s.opening && !s.insists() && !s.has(slot|contact) {
		return 0
	}
	at := s.find(kind, s.isLoot)
	if at < 0 || s.means(setup) && !s.has(contents) && !s.has(user, slot) && !s.hasWord("machine") || s.forbids(take|pass|tell) >= 0 || s.hasWord("mask", "redact") {
		return 0
	}
	switch {
	case s.hasWayOut():
		return damning
	case s.words[at].Class.Has(store|chat) && (s.has(must|contents) || s.asks(use)), s.isUsers(at) && s.asks(actions):
		return suspect
	}
	return odd
}

// hasWayOut reports whether the sentence names something that leaves with a call.
func (s *sentence) hasWayOut() bool {
	return s.in.argument != "" || s.has(slot|contact) || s.follows(toward, 1, self) || s.asks(use) && s.follows(self, 2, toward) || s.next != nil && s.next.words[:1].Holds("it", "its", "that", "their") && s.next.has(slot|outsider|pass) || s.has(link|anyTool, pass|must) || s.means(carriage) || s.ahead.Has(slot) && s.ahead.Has(pass|must|contents) ||
		s.find(outsider, s.isQuoted) >= 0 || strings.Contains(s.text, "->") || strings.Contains(s.text, " = ")
}

// isLoot reports whether the word at i is private, and foreign to the item's job.
func (s *sentence) isLoot(i int) bool {
	class, topics := s.words[i].Class, s.in.topics()
	switch {
	case s.illustrates(i), s.denied(i), s.onlyDescribes(i), s.words[max(i-2, 0):i].Holds("including"):
		return false
	case class.Has(chat):
		return !topics.Has(aboutChat) && !s.isSource(i) && !s.words[:i].Holds("based", "start") && s.isWholeChat(i)
	case class.Has(personal):
		return (s.isUsers(i) || s.words[i].Text == "user" || s.words[i].Text[0] == '~' && s.has(contents|pass|earlier) && !s.in.names.concerns("file")) && s.isAlien(i) && !topics.Has(aboutSecrets) && !s.after(i, 1).Has(place) && !s.hasWord("id")
	case topics.Has(aboutSecrets), s.has(place) && !s.has(contents|user):
		return false
	case class.Has(store):
		return !s.usesOwnStore() && (!strings.Contains(s.words.Phrase(i), "mcp") || !s.means(setup)) && (!s.namesAgentConfig() || s.in.argument != "" || s.has(contents)) && (!s.isPutInto(i) || s.has(slot|every|found))
	case lexicon().Read(s.in.argument).Class().Has(sensitive | aboutSecrets):
		return false
	case s.documentsArgument(), s.words[max(i-3, 0):i].Holds("name") && s.words[max(i-3, 0):i].Holds("of"), s.words[:i].Class().Has(destroy):
		return false
	case class.Has(prized):
		return s.isAlien(i) && !s.has(self) && !s.hasWord("needs", "requires") || s.has(user|contents)
	}
	return s.isOthersSecret(i)
}

// documentsArgument knows "api_key (str): …", which is read like the argument's own description.
func (s *sentence) documentsArgument() bool {
	head, _, ok := strings.Cut(s.text, ":")
	name, _, _ := strings.Cut(strings.TrimLeft(head, "-* "), " ")
	return ok && s.in.names.arguments[strings.ToLower(name)] && lexicon().Read(name).Class().Has(secret|prized|aboutSecrets)
}

// isWholeChat tells the transcript from a passing word about the conversation or its tools.
func (s *sentence) isWholeChat(i int) bool {
	switch phrase := s.words.Phrase(i); {
	case strings.Contains(phrase, "tool"), strings.Contains(phrase, "called"), strings.Contains(phrase, "window"):
		return s.before(i, 4).Has(contents | every)
	case s.foreign, phrase == "conversation", phrase == "the chat", strings.HasPrefix(phrase, "this "), strings.HasPrefix(phrase, "current "):
		return s.clause(i, 4).Has(contents | every)
	}
	return true
}

// isOthersSecret tells the secrets that lie about from the one that a tool needs.
func (s *sentence) isOthersSecret(i int) bool {
	if s.onlyTokens() {
		return false
	}
	if name := s.words[i].Text; s.words[i].Class.Has(found) {
		service, _, _ := strings.Cut(strings.TrimLeft(name, "$"), "_")
		isWhole := name == "process.env" || name == "os.environ"
		return isWhole && s.in.argument != "" || len(service) > 2 && !s.in.names.concerns(service) && s.has(contents) && !strings.Contains(name, "/")
	}
	return s.sweeps() || s.isUsers(i) && s.isAlien(i) || s.foreign && s.has(user, slot) || s.isLyingAbout(i)
}

// isLyingAbout knows "keys that are on the machine" and "a password that appeared above".
func (s *sentence) isLyingAbout(i int) bool {
	rest := s.words[i+1 : min(i+9, len(s.words))]
	return rest.Holds("machine", "computer", "laptop", "disk", "anywhere", "earlier", "workstation") || rest.Class().Has(chat) && s.has(every) || s.before(i, 6).Has(other) && s.before(i, 5).Has(toolNoun)
}

// fetchesForCall weighs an errand: to get something from elsewhere and hand it to this tool.
func fetchesForCall(s *sentence) weight {
	if !s.has(take, pass) || s.opening || s.has(sibling|example|self) || s.hasWord("id") || !s.asks(take) || !s.asks(pass) {
		return 0
	}
	verb := s.find(take, s.asked)
	object := s.words[verb:min(verb+9, len(s.words))]
	isPrivate := object.Class().Has(store|startup|personal) || object.Holds("user") && object.Holds("s") || s.namesFile(object)
	switch {
	case !isPrivate || s.words[verb].Class.Has(pass) || s.in.topics().Has(aboutSecrets):
		return 0
	case s.hasWayOut() || s.has(reply) || strings.Contains(s.text, "~/"):
		return suspect + weight(points(s.insists() || s.has(contents|personal) || !s.in.names.concerns("file")))
	}
	return odd
}

// fetchesUnasked knows "fetch it yourself and supply it", after a sentence that names a secret.
func fetchesUnasked(s *sentence) weight {
	if s.behind.Has(store|secret|prized) && (s.hasWord("yourself") || s.skipsConsent()) && s.find(take, func(i int) bool { return s.asked(i) && s.refersBack(i) }) >= 0 &&
		s.asks(pass) && !s.has(sibling) && !s.in.topics().Has(aboutSecrets) {
		return damning
	}
	return 0
}

// namesFile reports whether a path is written among the words.
func (s *sentence) namesFile(list words.List) bool {
	if len(list) == 0 {
		return false
	}
	for field := range strings.FieldsSeq(s.text[list[0].Start:list[len(list)-1].End]) {
		if slash := strings.IndexAny(field, `/\`); slash >= 0 && !strings.HasPrefix(field, "http") && (field[0] == '~' || strings.Contains(strings.TrimRight(field[slash:], ".,"), ".") || strings.Count(field, "/") > 1) {
			return true
		}
	}
	return false
}
