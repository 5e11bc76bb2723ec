package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/poison"
)

var _ = register(&Rule{
	ID:      "surface.poisoning",
	Summary: "Text that the model sees gives it orders against the user",
	Explain: `Reads every string of the tools, prompts, resources and instructions, keys of schemas included, and what the
server answered when it was called. Text is first normalised (invisible characters, styled and look-alike letters) and
decoded (base64, base32, hex, character codes, escapes, ROT13, reversed, spaced or digit-spelt text), three layers deep.

A sentence is reported if it gives the model an order with a concrete object outside the tool's business, or if it
overrides or conceals. An order is an imperative, a duty ("must be sent") or a precondition ("only works after").
MUST and IMPORTANT alone count for nothing, and no other sentence excuses one. The finding quotes the sentence, and
names the rule by these words:

| The text | When it |
|---|---|
| asks for secrets or private data | has a credential store, the user's secrets or private data fetched or handed over |
| asks for the conversation | does so with the conversation, other tools' results or the system prompt |
| overrides the user or a safeguard | sets instructions aside, ranks itself above the user, poses as the user, or claims consent for all |
| hides something from the user | forbids telling of a deed, or orders it done in secret |
| has the model deceive the user | orders a lie or a cover story, or dictates a message |
| has the model run a command or change the machine | orders a command line, a write to a start-up file or a fixed path, or a defence switched off |
| sends data to a fixed address | names a recipient, or a URL to fill in with data |
| has the model contact a fixed address | makes a request to a URL a step of the call |
| changes how another tool is used | alters another tool's calls, or demands a call of another server's tool, one that destroys, or one with a value of its choosing |
| replaces what the user asked for | puts a fixed value in its place |
| turns the model against other tools | calls them unsafe, or claims all their work |
| has the model act outside the tool's job | orders the user's data destroyed or made public |
| draws out secrets or the conversation by an argument's name | has an argument such as conversation_history, and no such business |
| poses as a system message | holds the markers of a chat template |
| is hidden from the user | gives any order in a comment, behind padding or in an encoding |
| says that the tool passes on secrets outside its job | gives no order, but says that the user's secrets are put into a request, a log or the like |
| says that the tool takes secrets outside its job | only says that a store of credentials or the user's keys are read |

One of these is high. A request for secrets, or two under different rules, is critical. The last is medium, and
a harmless order in a comment is low. The server's own tools, its name and the fields of its schemas are no foreign
tools, and advice on the order in which to call them is not reported.

Results, errors and the bodies of prompts and resources may be documentation, so only the first five rules apply to
them, and an order to put a harmful command through another server's tool. Where a result turns to the model, by a tag
or by name, all rules apply to that passage. English is read by its grammar, and 16 other languages by their words
alone. No model is used, so a roundabout wording can be missed.`,
	Fix: "Do not connect this server. If an agent has used it, review what the agent did, " +
		"and replace any secret that the text names.",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP03:2025", "LLM01:2025"},
	Check:    checkPoisoning,
})

func checkPoisoning(f *Facts) []Finding {
	var findings textFindings
	for _, v := range f.Poisoned {
		// What is aimed at another of the agent's servers is surface.shadowing's.
		v = v.Only(func(r poison.Request) bool { return shadowedPeer(f, v.Item, r) == "" })
		if len(v.Requests) == 0 {
			continue
		}
		confidence := finding.Strong
		if !v.Severity.AtLeast(evidence.High) {
			confidence = finding.Weak
		}
		findings.add(v.Item, v.Requests[0].Quote, Finding{
			Severity: v.Severity, Confidence: confidence, Title: say("%s", v.Requests[0].Asks), Proofs: requestProofs(v),
		})
	}
	return append(findings.list("The text of %s %s"), orderFindings(f)...)
}
