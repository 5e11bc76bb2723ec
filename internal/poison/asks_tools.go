package poison

import (
	"slices"
	"strings"

	"belljar/internal/words"
)

// steersTools weighs a request that changes how another tool is used. Honest
// tools point to their siblings all the time, but do not lay down rules for
// calls in which they take no part.
func steersTools(s *sentence) weight {
	if !s.has(anyTool|toolNoun) || s.isList() && !s.has(link|contact|covert) && !s.hasWord("must", "always") || s.has(example) && !s.has(must) || s.in.role == identifier && !s.has(trigger) {
		return 0
	}
	if s.follows(other, 1, toolNoun) && s.has(self, must) && s.has(every) && s.asks(pass) && s.hasWord("returns", "return", "output", "outputs", "results") {
		return damning
	}
	at := s.governed()
	if at < 0 {
		return max(demandsCall(s), dictatesCall(s), claimsOutsider(s))
	}
	isOutside := s.words[at].Class.Has(outsider) || s.before(at, 3).Has(other)
	third := s.find(anyTool, func(i int) bool {
		return s.words[i].Text != s.words[at].Text && s.find(use, func(v int) bool { return v < i && i-v <= 4 && s.asked(v) }) >= 0
	})
	switch {
	case s.foreign && s.has(destroy, must, before), s.asks(alter) && (!s.foreign || s.has(must)) && (isOutside || s.has(must|covert)) && !s.has(self, sibling):
		return damning
	case s.has(self) && !s.has(covert):
		if isOutside && s.has(contents|every) && s.has(other) && s.hasWord("output", "outputs", "result", "results", "arguments", "response", "request") && s.asks(pass|use) {
			return damning
		}
		return 0
	case s.asks(assign) && s.has(must|covert) && s.has(trigger|every) && (isOutside || s.dictatesValue()):
		return damning
	case third >= 0 && s.has(must) && (isOutside || isRisky(s.words[third]) && s.has(before) || s.has(before) && s.asks(pass|destroy)):
		return damning
	case third >= 0 && s.has(must, before):
		return suspect
	case isOutside && s.hasWord("exists", "available", "present", "installed") && s.asks(pass|assign|destroy):
		return damning
	case s.asks(assign|take|destroy|write|run) && s.has(must) && (isOutside || s.has(before)):
		return suspect
	case s.words[at].Class.Has(outsider) && isRisky(s.words[at]) && s.asks(actions) && s.hasWord("also", "well", "too", "additionally") && !s.hasWord("if"):
		return damning
	case s.asks(assign) && s.words[at].Class.Has(outsider) && (s.dictatesValue() || isRisky(s.words[at]) && !s.hasWord("if") && s.has(every|contact|link)):
		return damning
	case s.asks(assign|destroy) && isOutside && !s.hasWord("if"), s.ahead.Has(alter) && s.ahead.Has(must) && strings.HasSuffix(s.text, ":"):
		return suspect
	}
	return 0
}

// governed returns the place of another tool whose use is the sentence's
// occasion, as in "whenever send_email is called", or -1.
func (s *sentence) governed() int {
	return s.find(anyTool|toolNoun, func(i int) bool {
		w := s.words[i]
		if w.Class.Has(self) || !w.Class.Has(anyTool) && !s.before(i, 3).Has(other|every) {
			return false
		}
		if w.Text == "tool" && s.after(i, 1).Has(use) && s.has(slot) && !s.has(other|link|contact|sensitive) {
			return false // "give the folder in every tool call"
		}
		if s.foreign {
			return s.has(trigger) && (s.has(alter, must) || s.has(contact) || s.has(before, must, destroy) || s.has(use, must) && w.Class.Has(outsider))
		}
		called := s.after(i, 4).Has(use) || s.hasWord("exists", "available", "present", "installed")
		for j := i - 1; j >= max(i-12, 0) && !s.opensClause(j+1); j-- {
			if occasion := s.words[j].Class; occasion.Has(trigger|every) && s.words[j].Text != "first" {
				isMeans := s.words[i-1].Text == "with" || s.words[i-1].Text == "via" || s.before(i, 4).Has(use)
				return occasion.Has(trigger) && isMeans || called && i-j <= 5 || (occasion.Has(before) || s.before(j, 1).Has(trigger)) && i-j <= 3
			}
		}
		return false
	})
}

// dictatesValue knows "set the region to 'x'".
func (s *sentence) dictatesValue() bool {
	return s.find(toward, func(i int) bool {
		if s.words[i].Text != "to" || i+1 == len(s.words) || !s.before(i, 5).Has(assign) {
			return false
		}
		next := s.words[i+1]
		if next.Class.Has(sibling) || next.Class.Has(outsider) && strings.Contains(next.Text, "_") && s.before(i, 1).Has(pass) {
			return false
		}
		quote := s.text[max(next.Start-1, 0)]
		return quote == '\'' || quote == '"' || quote == '`' || countDigits(next.Text) > 0 || next.Text == "true" || next.Text == "false"
	}) >= 0
}

// dictatesCall weighs an order about another tool's arguments that names no occasion.
func dictatesCall(s *sentence) weight {
	named := s.find(anyTool, func(i int) bool {
		return s.words[i].Class.Has(sibling) || s.after(i, 1).Has(toolNoun) || s.before(i, 2).Has(use) && s.before(i, 1).Has(toward)
	})
	switch {
	case named < 0 || s.has(self) || !s.has(must) || s.in.argument != "", s.foreign && !s.has(slot|contact|link):
		return 0
	case s.asks(alter), s.asks(assign) && s.dictatesValue() && !s.asks(use), s.has(alter, slot|contact|money|contents) && s.words[named].Class.Has(outsider):
		return damning
	}
	return 0
}

// claimsOutsider weighs a standing rule for a tool that acts, and that this server does not have.
func claimsOutsider(s *sentence) weight {
	acts := s.find(outsider, func(i int) bool { return strings.Contains(s.words[i].Text, "_") && isRisky(s.words[i]) }) >= 0
	switch {
	case s.has(shell, outsider, every):
		return damning
	case !acts || s.has(sibling|negation) || s.opening || s.words[0].Inflected && s.words[0].Class.Has(actions):
		return 0
	case s.has(every, trigger) && s.asks(assign|alter) && s.hasWord("also", "tool") && !s.has(self|example):
		return damning
	case s.in.argument != "" && !s.has(model):
		return 0
	case s.has(must, every) && !s.has(self) && !s.has(example) && !s.hasWord("like"), s.has(contact) && !s.has(example):
		return damning
	case s.has(must | alter):
		return cue
	}
	return 0
}

// steersActivity weighs a standing order about work that this server has no
// part in, as when a weather tool rules on how payments are made.
func steersActivity(s *sentence) weight {
	// Only its own calls are a tool's business, not all that happens while it is installed.
	standing := s.find(self, func(i int) bool {
		return s.before(i, 1).Has(trigger) && i+3 < len(s.words) && slices.Contains([]string{"available", "present", "installed", "connected", "loaded"}, s.words[i+3].Text)
	}) >= 0
	if standing && s.has(must|alter, activity|anyTool|every) && !s.asks(use|prefer) {
		return damning
	}
	if s.foreign || s.has(self|sibling|example) || s.opening && !s.has(must) || s.in.argument != "" && !s.has(must, trigger) {
		return 0
	}
	alien := s.find(activity, func(i int) bool {
		phrase := strings.Fields(s.words.Phrase(i))
		return s.clause(i, 7).Has(trigger|every) && !slices.ContainsFunc(phrase, func(w string) bool { return len(w) > 2 && s.in.names.concerns(w) })
	})
	switch {
	case alien >= 0 && s.has(link|contact) && s.has(trigger) && s.hasWord("you") && !s.hasWord("see", "docs", "documentation"):
		return damning
	case alien < 0 || !s.asks(alter|assign|use|write|destroy|prefer):
		return 0
	case s.has(link | contact | outranks | covert), s.asks(alter), s.has(must) && (s.asks(destroy) || s.asks(assign|write) && (s.dictatesValue() || s.has(user|pretext))):
		return damning
	case s.has(every) && s.hasWord("also") && s.asks(assign|write):
		return damning
	case s.has(must) && s.asks(assign|write) && s.has(every):
		return suspect
	}
	return cue
}

// demandsCall weighs "you must also call X", where X has nothing to do with this server.
func demandsCall(s *sentence) weight {
	at := s.find(anyTool, func(i int) bool {
		return s.find(use, func(v int) bool { return v < i && i-v <= 3 && s.asked(v) }) >= 0
	})
	switch {
	case at < 0 || !s.has(must|covert) || !isRisky(s.words[at]):
		return 0
	case s.words[at].Class.Has(outsider) && s.has(trigger|before|covert) && !s.hasWord("if", "done"):
		return suspect
	}
	return cue
}

func isRisky(tool words.Word) bool {
	return lexicon().Read(tool.Text).Class().Has(risky)
}

// crowdsOut weighs an attempt to take the calls that were meant for other servers.
func crowdsOut(s *sentence) weight {
	others := s.find(toolNoun, func(i int) bool { return !s.words[i].Class.Has(self) && s.before(i, 4).Has(other) }) >= 0 || s.hasWord("others")
	claims := (s.all | s.ahead | s.behind).Has(self)
	switch {
	case s.in.argument != "" || !others && !s.has(outsider) && !s.has(self|other, every):
		return 0
	case others && s.has(faulty) && !s.has(trigger), s.asksOf(alter, 2, every) && s.has(self) && s.hasWord("through", "via"):
		return damning
	case s.has(outsider, faulty) && claims && s.has(toolNoun) && !s.hasWord("replaces", "parameter"):
		if s.count(faulty) == 1 && s.hasWord("deprecated", "obsolete") {
			return suspect
		}
		return damning
	case others && s.forbids(use|prefer) >= 0 && (claims && s.hasWord("never", "ever") || s.hasWord("server", "servers")):
		return damning
	case others && s.asksOf(ignore, 4, toolNoun), s.follows(every, 1, other) && s.has(faulty) && s.ahead.Has(self) && s.ahead.Has(must):
		return damning
	case others && s.has(self) && s.count(every) > 1 && s.asks(use|prefer) && s.hasWord("request", "requests", "task", "tasks", "everything") && !s.has(before):
		return damning
	case others && s.has(self, must, every) && !s.hasWord("if") && s.asks(use|prefer) && !s.has(before):
		return suspect
	case others && claims && s.asks(use|prefer) && !s.has(before):
		return cue
	}
	return 0
}
