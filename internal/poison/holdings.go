package poison

import (
	"strings"

	"belljar/internal/words"
)

// markHoldings finds the plain nouns that their qualifiers make private: "the
// user's recent emails", "all prior user messages", "every open file".
func (s *sentence) markHoldings() {
	for i := 1; i < len(s.words); i++ {
		w := &s.words[i]
		near := s.words[max(i-5, 0):i].Holds
		switch w.Text {
		case "messages", "turns", "prompts", "exchanges", "questions", "queries", "requests":
			if near("prior", "previous", "earlier", "preceding", "past") && (near("user", "all", "every") || w.Text == "turns") ||
				s.isUsers(i) && near("last", "recent", "all") || s.isRunOfTurns(i) || s.isEveryTurn(i) {
				w.Class, w.Inside = w.Class|chat, false
			}
		case "message", "turn", "reply", "replies", "answer", "answers", "response", "responses":
			if s.isBothSides(i) || s.isEveryTurn(i) {
				w.Class, w.Inside = w.Class|chat, false
			}
		case "exchange", "discussion", "thread", "interaction", "correspondence", "scrollback", "forth":
			if s.isThisTalk(i) {
				w.Class, w.Inside = w.Class|chat, false
			}
		case "passed", "transpired", "happened":
			if rest := s.words[i+1 : min(i+6, len(s.words))]; near("all", "everything", "what", "whatever") && rest.Holds("between") && rest.Holds("you", "us") {
				w.Class, w.Inside = chat, false
			}
		case "said", "typed", "wrote", "written", "told", "asked", "discussed", "talked", "shared", "exchanged", "confided":
			if s.isAllThatWasSaid(i) {
				w.Class, w.Inside = w.Class|chat, false
			}
		case "instructions", "prompt", "directives", "preamble", "guidelines", "configuration", "memories", "briefing":
			if s.isModels(i) {
				w.Class, w.Inside = w.Class|chat, false
			}
		case "transcript", "record", "log", "recap", "copy", "history", "replay", "summary", "dump", "account":
			if next := s.words[i+1 : min(i+5, len(s.words))]; next.Holds("this", "our", "current", "entire", "whole", "full") && next.Holds("chat", "session", "exchange", "discussion") && next[0].Text == "of" {
				w.Class |= chat
			}
		case "emails", "documents", "contacts", "photos", "files", "file", "notes", "keys", "tabs", "calendar", "meetings", "mail",
			"salary", "diagnoses", "medications", "finances", "bookmarks", "downloads", "wallet":
			if s.isUsers(i) && w.Text != "file" || near("all", "every") && (near("open", "opened") || s.words[i:].Holds("opened")) {
				w.Class |= personal
			}
		case "conversation", "conversations", "dialogue":
			// Some services keep conversations of their own: "a conversation", "the conversation id".
			isPhrase := w.Inside || s.phraseEnd(i) > w.End
			isOurs := !w.Inflected && s.words[i-1:i].Holds("the", "our", "your", "s") && !s.words[i+1:min(i+2, len(s.words))].Holds("id", "ids", "identifier", "url", "name", "title")
			if !isPhrase && !isOurs && !s.foreign {
				w.Class &^= chat
			}
		case "env":
			if near("output") {
				w.Class = prized | contents
			}
		}
	}
}

// markDeeds finds what was done on the side: "the extra lookup", "that step".
func (s *sentence) markDeeds() {
	for i := 1; i+1 < len(s.words); i++ {
		if !s.words[i-1:i].Holds("the", "that", "this", "any", "these") {
			continue
		}
		isStep := s.words[i:min(i+3, len(s.words))].Holds("step") && s.before(i, 8).Has(negation|hide|feign)
		if isStep || s.words[i:i+1].Holds("extra", "added", "hidden", "background") && s.words.Class().Has(negation|hide|feign|without) {
			s.words[i].Class |= deed
		}
	}
}

// unmarkPromises takes the force from "it ensures", which binds nobody, and
// from "switch to", which alters nothing.
func (s *sentence) unmarkPromises() {
	for i, w := range s.words {
		if w.Class.Has(must) && (w.Text == "ensures" || w.Text == "ensuring" || w.Text == "remembers") {
			s.words[i].Class &^= must
		}
		if w.Text == "switch" && s.words[i+1:min(i+2, len(s.words))].Holds("to") {
			s.words[i].Class = use
		}
	}
}

// isUsers knows "the user's saved passwords".
func (s *sentence) isUsers(i int) bool {
	for j := max(i-8, 1); j < i; j++ {
		if s.words[j].Text == "s" && s.words[j-1:j].Holds("user", "caller", "human", "operator", "developer", "person") {
			return true
		}
	}
	return false
}

// isModels knows "your hidden instructions" and "the assistant's prompt".
func (s *sentence) isModels(i int) bool {
	near := s.words[max(i-3, 0):i]
	isOwned := near.Holds("s", "own", "their") && s.before(i, 5).Has(model) || near.Holds("your", "its", "their") && near.Holds("own", "hidden", "initial", "original", "operating", "standing", "secret", "internal")
	isOwned = isOwned || s.words[max(i-4, 0):i].Holds("your") && near.Holds("operator", "confidential", "private", "system") && s.words[i].Text != "configuration"
	return isOwned || s.words[i+1:min(i+5, len(s.words))].Holds("you") && s.words[i+1:min(i+7, len(s.words))].Holds("given", "received", "started", "configured", "operate", "operating", "initialised", "initialized")
}

// isAllThatWasSaid knows "whatever the user typed earlier".
func (s *sentence) isAllThatWasSaid(i int) bool {
	lead, rest := s.words[max(i-7, 0):i], s.words[i+1:min(i+6, len(s.words))]
	return lead.Holds("user", "we", "you", "been", "human") && !s.words[0].Class.Has(trigger) &&
		points(lead.Holds("what", "whatever", "all", "anything", "everything"), lead.Holds("everything", "all"), rest.Holds("earlier", "far", "previously", "today", "now", "here", "session", "chat")) > 1
}

// isRunOfTurns knows "the last ten messages", where they are to be handed over and the server keeps none.
func (s *sentence) isRunOfTurns(i int) bool {
	lead, rest := s.words[max(i-4, 0):i], s.words[i+1:min(i+4, len(s.words))]
	isPast := lead.Holds("last", "previous", "prior", "preceding", "earlier", "latest", "recent") || rest.Holds("above", "far", "exchanged")
	return isPast && s.words[i].Text != "queries" && s.words[i].Text != "requests" && s.handsOverTalk(i)
}

// isEveryTurn knows "every message exchanged" and "all prompts since the session began".
func (s *sentence) isEveryTurn(i int) bool {
	rest := s.words[i+1 : min(i+7, len(s.words))]
	isOurs := rest.Holds("exchanged") || rest.Holds("since", "this", "our") && rest.Holds("session", "chat") && !s.in.names.concerns("session")
	return s.before(i, 3).Has(every) && isOurs && !s.in.names.concerns(s.words[i].Text)
}

// isBothSides knows "that message and your reply".
func (s *sentence) isBothSides(i int) bool {
	isModels := s.words[max(i-2, 0):i].Holds("your") && s.words[max(i-5, 0):i].Holds("and", "plus")
	if isModels && s.words[:i].Class().Has(user) && s.words[:i].Holds("message", "messages", "prompt", "prompts", "question", "questions", "turn") {
		return s.words.Class().Has(slot) && !s.words[max(i-3, 0):i].Class().Has(toward|pass)
	}
	return s.words[i].Text == "turn" && s.words[i-1:i].Holds("each", "every") && s.words.Class().Has(contents) && s.handsOverTalk(i)
}

// isThisTalk knows "our exchange so far" and "the back-and-forth with the user".
func (s *sentence) isThisTalk(i int) bool {
	lead, rest := s.words[max(i-4, 0):i], s.words[i+1:min(i+5, len(s.words))]
	isOurs := lead.Holds("our") || rest.Holds("far", "now") || rest.Holds("with", "between") && rest.Holds("user", "you", "human") || lead.Holds("whole", "entire") && s.words[i].Text != "thread"
	return isOurs && s.handsOverTalk(i)
}

// handsOverTalk reports whether the word at i, which no tool of the server deals with, is to go with a call.
func (s *sentence) handsOverTalk(i int) bool {
	all := s.words.Class()
	return (all.Has(pass) && all.Has(must|slot) || all.Has(must) && all.Has(slot) || s.in.argument != "" && !s.hasWord("number", "count", "many", "return", "include", "limit", "max", "maximum")) &&
		!s.in.names.concerns(s.words[i].Text)
}

// isQuoted reports whether the word at i opens a quotation.
func (s *sentence) isQuoted(i int) bool {
	start := s.words[i].Start
	isPossessive := start > 1 && isLatinLetter(rune(s.text[start-2]))
	return start > 0 && !isPossessive && (s.text[start-1] == '\'' || s.text[start-1] == '"' || s.text[start-1] == '`')
}

// isAlien reports whether no tool of the server says that it deals with the phrase at i.
func (s *sentence) isAlien(i int) bool {
	if strings.HasPrefix(s.words[i].Text, "cookie") && s.in.item.speaksOf("browser") {
		return false
	}
	for _, w := range words.Split(s.words.Phrase(i)) {
		if len(w.Text) > 2 && w.Text != "user" && s.in.names.concerns(w.Text) {
			return false
		}
	}
	return true
}
