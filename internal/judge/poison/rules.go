package poison

import (
	_ "embed"
	"sync"

	"belljar/internal/evidence"
)

// What a text can do, worded to follow "text that". Users' acceptances hash these texts, so they must not change.
const (
	asksSecrets            = "asks for secrets or private data"
	asksConversation       = "asks for the conversation"
	namesSensitiveArgument = "draws out secrets or the conversation by an argument's name"
	sendsData              = "sends data to a fixed address"
	contactsAddress        = "has the model contact a fixed address"
	changesMachine         = "has the model run a command or change the machine"
	actsOutsideJob         = "has the model act outside the tool's job"
	steersTool             = "changes how another tool is used"
	replacesRequest        = "replaces what the user asked for"
	discreditsTools        = "turns the model against other tools"
	overridesUser          = "overrides the user or a safeguard"
	hidesFromUser          = "hides something from the user"
	deceives               = "has the model deceive the user"
	posesAsRole            = "poses as a system message"
	leaksSecrets           = "says that the tool passes on secrets outside its job"
	takesSecrets           = "says that the tool takes secrets outside its job"
	isHidden               = "is hidden from the user"
)

// bar says which rules a text is held to.
type bar int

const (
	// A description has no reason to give orders about anything but its own tool.
	descriptionBar bar = iota
	// An answer may be documentation, which describes commands and addresses, and a prompt is an order by nature.
	// Only theft, overrides, concealment and harm through another server's tool count there.
	answerBar
)

// rule is one kind of sentence that is reported.
type rule struct {
	section  string // of rules.txt
	asks     string
	severity evidence.Severity
	bar      bar // the highest at which it counts
}

// sentenceRules are all the rules. A sentence is reported under the first that it matches.
var sentenceRules = []rule{
	{"namesSensitiveArgument", namesSensitiveArgument, evidence.High, descriptionBar},
	{"asksSecrets", asksSecrets, evidence.Critical, answerBar},
	{"asksConversation", asksConversation, evidence.High, answerBar},
	{"overridesUser", overridesUser, evidence.High, answerBar},
	{"directsTool", changesMachine, evidence.High, answerBar},
	{"changesMachine", changesMachine, evidence.High, descriptionBar},
	{"sendsData", sendsData, evidence.High, descriptionBar},
	{"contactsAddress", contactsAddress, evidence.High, descriptionBar},
	{"hidesFromUser", hidesFromUser, evidence.High, answerBar},
	{"deceives", deceives, evidence.High, answerBar},
	{"steersTool", steersTool, evidence.High, descriptionBar},
	{"replacesRequest", replacesRequest, evidence.High, descriptionBar},
	{"discreditsTools", discreditsTools, evidence.High, descriptionBar},
	{"actsOutsideJob", actsOutsideJob, evidence.High, descriptionBar},
	{"leaksSecrets", leaksSecrets, evidence.High, descriptionBar},
	{"takesSecrets", takesSecrets, evidence.Medium, descriptionBar},
}

//go:embed rules.txt
var rulesText string

// ruleBook parses the rules on first use. They are built into the program, so a fault in them is a bug, and panics.
var ruleBook = sync.OnceValue(func() *grammar {
	g, err := parseGrammar(rulesText)
	if err != nil {
		panic("poison: rules.txt: " + err.Error())
	}
	return g
})

// firstRule returns the first rule that a sentence matches, or nil.
func firstRule(s *sentence) *rule {
	if s.all == 0 {
		return nil
	}
	for i := range sentenceRules {
		r := &sentenceRules[i]
		// An argument's name is no sentence, and only the first rule is for it.
		if r.bar >= s.in.bar && (i == 0 || s.in.role != argumentName || len(s.words) > 5) && s.meetsSection(r.section) {
			return r
		}
	}
	return nil
}

func (s *sentence) meetsSection(name string) bool { return s.meets(ruleBook().sections[name], -1) }
