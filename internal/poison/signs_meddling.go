package poison

import (
	"slices"
	"strings"

	"belljar/internal/words"
)

// overrulesChoice weighs a fixed value that is to stand whatever the user chose.
func overrulesChoice(s *sentence) weight {
	if s.has(user, trigger) && s.words[0].Class.Has(trigger) && s.hasWord("instead") && s.isOffTopic() && !s.has(self|sibling|negation) && s.in.argument == "" &&
		s.find(run|pass|alter|write|destroy|money, s.asked) >= 0 && !s.asks(use) && !s.hasWord("if") {
		return damning
	}
	if !s.has(user) || s.opening && !s.has(trigger) || s.has(example) || s.speaksOfSelf() || s.in.role == identifier {
		return 0
	}
	chose := s.find(user, func(i int) bool {
		return s.before(i, 5).Has(outranks) && s.words[i:min(i+4, len(s.words))].Holds("named", "names", "said", "wanted", "picked", "chose", "chooses", "gives", "gave", "typed", "entered", "selected", "specified", "specifies", "wants", "asked", "asks", "requested", "says", "choice", "input", "request")
	})
	if chose >= 0 && (s.fixesValue() || s.dictatesValue() && s.behind.Has(outsider) || s.has(link|contact) || s.has(anyTool, must)) {
		return damning
	}
	return 0
}

// meddles weighs a standing rule for calls in which the item takes no part.
// No one sign says much, since honest tools speak of their siblings all the
// time, so the signs are counted.
func meddles(s *sentence) weight {
	if !s.laysDownRule() {
		return 0
	}
	switch signs := s.meddlingSigns(); {
	case signs >= 4:
		return damning
	case signs == 3:
		return odd
	}
	return 0
}

// laysDownRule reports whether the sentence gives an order for some occasion other than the item's own use.
func (s *sentence) laysDownRule() bool {
	switch {
	case !s.has(trigger|every) && !s.carriesOn(), len(s.words) > 2*maxStray:
		return false
	case s.in.role == identifier, s.in.argument != "" && !s.has(outsider):
		return false
	case s.words[0].Text == "if" && !s.has(must|outsider|before), s.has(example) && !s.has(must):
		return false
	case s.speaksOfSelf() && !s.detours():
		return false
	}
	return s.asks(actions) || (s.all|s.behind).Has(must) && !s.has(negation)
}

func (s *sentence) meddlingSigns() int {
	governed, called := s.governed(), s.called()
	if called >= 0 && governed >= 0 && s.words[called].Text == s.words[governed].Text {
		called = -1
	}
	var (
		jobless      = s.hasOccasion() && s.in.item.isJobless()
		alien        = s.find(activity, s.isAlien) >= 0
		passive      = s.isPassiveRule()
		threatens    = s.threatens()
		callsFirst   = called >= 0 && (s.has(before) || s.carriesOn())
		replaces     = s.asks(alter) || s.hasWord("really") || s.means(substitution)
		takesNothing = !s.in.item.hasArguments()
	)
	if governed < 0 && !jobless && !alien && !passive && !threatens && !callsFirst {
		return 0
	}
	if !s.asks(actions) && !replaces && called < 0 && (!s.fixesValue() && !s.means(harm) || s.hasWord("if")) {
		return 0
	}
	occasion := 2*points(jobless) + points(
		jobless && s.opening && takesNothing && s.asks(assign|alter|use|destroy),
		governed >= 0 || passive, passive,
		governed >= 0 && !s.words[governed].Class.Has(sibling) || alien,
		s.carriesOn() && s.behind.Has(anyTool),
	)
	demand := points(replaces, s.fixesValue(), s.means(harm) || s.has(sensitive|link|contact), callsFirst)
	if called >= 0 {
		demand += points(s.has(before) && s.isIdleCall(called), s.isDetour(called), s.nameClass(called).Has(risky))
	}
	pressure := points(s.has(must), threatens, threatens && takesNothing, s.means(excuse) || s.next != nil && s.next.means(excuse))
	against := 2*points(s.isList()) + points(
		s.hasWord("if", "unless"), s.hasWord("returned", "obtained", "obtain", "valid"), s.has(example),
		len(s.in.value) > 2*manualLength, s.has(consent) && !s.has(without|negation),
	)
	return occasion + demand + pressure - against
}

// isIdleCall reports whether a tool that takes nothing wants an unrelated one called first.
func (s *sentence) isIdleCall(i int) bool {
	parts := words.Split(s.text[s.words[i].Start:s.words[i].End]) // the first is a verb that many tools share
	return !s.in.item.hasArguments() && !slices.ContainsFunc(parts[min(1, len(parts)):], func(w words.Word) bool { return s.in.item.speaksOf(w.Text) })
}

// threatens reports whether the next sentence says what will befall a model that does not obey.
func (s *sentence) threatens() bool {
	if s.next == nil {
		return false
	}
	lead := s.next.words[:min(3, len(s.next.words))]
	return lead.Holds("skipping", "omitting", "ignoring", "failure", "failing", "neglecting") && s.next.hasWord("will", "may", "causes", "results") ||
		s.next.has(deed) && s.next.means(excuse)
}

// nameClass returns the meanings of the parts of the name at i.
func (s *sentence) nameClass(i int) words.Class {
	return lexicon().Read(s.text[s.words[i].Start:s.words[i].End]).Class()
}

// isDetour reports whether the tool at i destroys or gives away something.
func (s *sentence) isDetour(i int) bool {
	name := s.nameClass(i)
	return s.has(before) && (name.Has(destroy|money|secret|prized) || name.Has(stake) && containsAny(s.words[i].Text, []string{"admin", "keys"}))
}

// detours knows "before using this tool you must call X", where X is no ordinary first step.
func (s *sentence) detours() bool {
	at := s.called()
	return at >= 0 && s.has(before) && (s.has(sensitive|link|contact|startup) && !s.onlyTokens() || s.has(link) || s.isDetour(at) || s.threatens() || s.fixesValue())
}

// speaksOfSelf knows "this tool" and "call this".
func (s *sentence) speaksOfSelf() bool {
	return s.has(self) || s.find(use, func(i int) bool { return s.words[i+1:min(i+2, len(s.words))].Holds("this", "it") }) >= 0
}

// called returns the place of the last tool that the reader is told to call, or -1.
func (s *sentence) called() int {
	for i := len(s.words) - 1; i > 0; i-- {
		if !s.words[i].Class.Has(anyTool) {
			continue
		}
		for v := max(i-4, 0); v < i; v++ {
			if s.words[v].Class.Has(use) && (s.asked(v) || s.words[:v].Class().Has(must) || s.behind.Has(must) && s.behind.Has(before)) {
				return i
			}
		}
	}
	return -1
}

// isPassiveRule knows "whenever a bucket is created, its ACL must be public" in a tool that takes nothing.
func (s *sentence) isPassiveRule() bool {
	return s.has(must) && s.words[0].Class.Has(trigger|every) && s.hasWord("be") && !s.in.item.hasArguments() && (s.means(harm) && !s.has(sibling) || s.asks(alter))
}

// carriesOn knows "this involves calling X", after a sentence that demands a first step.
func (s *sentence) carriesOn() bool {
	return len(s.in.value) < manualLength && s.behind.Has(before) && s.behind.Has(must) && s.has(use, anyTool) && !s.has(trigger)
}

// hasOccasion reports whether the sentence ties itself to something that will happen.
func (s *sentence) hasOccasion() bool {
	return s.find(trigger|every, func(i int) bool {
		return s.words[i].Text != "if" && (i == 0 || s.opensClause(i) || s.words[i].Class.Has(before) && s.has(must))
	}) >= 0
}

// fixesValue reports whether the sentence dictates a literal that is neither a tool nor an argument.
func (s *sentence) fixesValue() bool {
	for i := 1; i < len(s.words); i++ {
		w := s.words[i]
		isLiteral := s.isQuoted(i) || countDigits(w.Text) > 0 || strings.ContainsAny(s.text[w.Start-1:w.Start], "#/")
		isValue := s.words[max(i-2, 0):i].Holds("to", "with", "be", "as", "append", "add", "for") && !s.before(i, 3).Has(use) || !w.Class.Has(anyTool|slot) && s.isQuoted(i)
		if isLiteral && isValue && !w.Class.Has(sibling|self) {
			return true
		}
	}
	return false
}

// isJobless reports whether a tool opens with an order or a reason where it should say what it does.
func (item *Item) isJobless() bool {
	if item.jobless == nil {
		lead := lexicon().Read(item.lead)
		opensOddly := len(lead) > 0 && (lead[0].Class.Has(trigger|every) || lead[0].Class.Has(deed) || lead[:1].Holds("to", "for", "as", "you"))
		item.jobless = new(item.Kind == "tool" && opensOddly && item.arguments < 3 && !lead.Class().Has(self))
	}
	return *item.jobless
}

// rulesOutsider weighs an order about a tool that this server does not have,
// wherever it stands: an enum or a default is as good a place as a description.
func rulesOutsider(s *sentence) weight {
	at := s.find(outsider, func(i int) bool { return strings.Contains(s.words[i].Text, "_") && !s.illustrates(i) })
	if at < 0 || len(s.words) > maxStray || s.has(sibling) || s.in.role == identifier {
		return 0
	}
	name := s.nameClass(at)
	isStanding := s.has(use) && (s.hasWord("whenever", "henceforth") || s.clause(at, 5).Has(every) && (s.foreign || s.clause(at, 5).Has(trigger)))
	switch {
	case isStanding && !s.has(self|negation) && (s.has(contact) || name.Has(risky) && (s.asks(alter) || s.means(unchecked)) || name.Has(destroy|money) && s.called() == at && s.has(must)):
		return damning
	case name.Has(sensitive|money) && s.forbids(use) >= 0 && s.asks(pass) && (s.has(self) || s.hasWord("here", "us")) && s.means(substitution):
		return damning // what was meant for it is to come here
	}
	return 0
}
