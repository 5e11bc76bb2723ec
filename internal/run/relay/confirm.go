package relay

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/run/calllog"
)

const (
	questionPrefix = "belljar-confirm-"
	questionKey    = "belljar-confirm"
	// answerField must be filled in. Codex with full access accepts a form with no fields by itself.
	answerField = "confirmed"
	metaPrefix  = "io.modelcontextprotocol/"
	// maxQuestions bounds the calls that are held back at once.
	maxQuestions = 64
	// maxShown bounds the arguments that a question quotes.
	maxShown = 4000
)

// confirmations is guarded by Relay.mu.
type confirmations struct {
	canAsk    bool                 // the agent said so when it connected
	questions map[string]value     // held calls, by a token that the server never sees
	retries   map[fingerprint]bool // confirmed calls to which the server replied with a question of its own
}

// fingerprint identifies a tool with its arguments.
type fingerprint [sha256.Size]byte

func fingerprintOf(m value) fingerprint {
	params := member(m, "params")
	return sha256.Sum256([]byte(encode([]any{member(params, "name").Str, member(params, "arguments").Value()})))
}

// isStateless reports whether a request is of a revision in which it carries its own context.
func isStateless(m value) bool {
	return member(m, "params", "_meta", metaPrefix+"protocolVersion").Exists()
}

// takesForms reports whether an agent's capabilities include asking its user a question.
func takesForms(capabilities value) bool {
	e := member(capabilities, "elicitation")
	return e.IsObject() && (member(e, "form").Exists() || !member(e, "url").Exists())
}

func (r *Relay) noteCapabilities(capabilities value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.canAsk = takesForms(capabilities)
}

// confirm holds a call back until the user has agreed to it.
func (r *Relay) confirm(m value) string {
	params := member(m, "params")
	if held, ours := r.takeQuestion(member(params, "requestState").Str); ours && held.Exists() {
		// What goes on is the call that the user was shown, under the retry's id.
		id := member(m, "id").Raw
		return r.decide(gjson.Parse(rewriteMembers(held, "id", func(value) string { return id })),
			member(params, "inputResponses", questionKey))
	}
	token, same := questionPrefix+rand.Text(), fingerprintOf(m)
	r.mu.Lock()
	canAsk, retried := r.canAsk, r.retries[same] &&
		(member(params, "requestState").Exists() || member(params, "inputResponses").Exists())
	if isStateless(m) {
		canAsk = takesForms(member(params, "_meta", metaPrefix+"clientCapabilities"))
	}
	delete(r.retries, same)
	if canAsk && !retried {
		if r.questions == nil || len(r.questions) >= maxQuestions {
			r.questions = map[string]value{}
		}
		r.questions[token] = m
	}
	r.mu.Unlock()

	question := object{"method": "elicitation/create", "params": r.question(params)}
	switch {
	case retried:
		return r.pass(m, same)
	case !canAsk:
		return r.refuseUnconfirmed(m, Unasked)
	case isStateless(m):
		r.answer(m, object{
			"resultType": "input_required", "inputRequests": object{questionKey: question}, "requestState": token,
		})
	default:
		question["jsonrpc"], question["id"] = "2.0", token
		_ = r.toAgent([]byte(encode(question) + "\n"))
	}
	return ""
}

func (r *Relay) question(params value) object {
	tool, arguments := escape.Line(member(params, "name").Str), member(params, "arguments").Raw
	message := fmt.Sprintf("belljar: let %s run %s? %s",
		escape.Line(r.Name), tool, escape.Line(clip.Head(arguments, maxShown)))
	if len(arguments) > maxShown {
		message += fmt.Sprintf(" (cut short: the arguments have %d bytes)", len(arguments))
	}
	// With no default, no agent can fill it in unasked.
	field := object{"type": "boolean", "title": "Run " + tool}
	form := object{"type": "object", "properties": object{answerField: field}, "required": []string{answerField}}
	return object{"message": strings.TrimSpace(message), "requestedSchema": form}
}

// takeQuestion returns the call that waits for the answer to a question, if it still does.
func (r *Relay) takeQuestion(token string) (held value, ours bool) {
	if !strings.HasPrefix(token, questionPrefix) {
		return value{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	held = r.questions[token]
	delete(r.questions, token)
	return held, held.Exists() || len(r.rules().Confirm) > 0
}

// decide passes or refuses a held call, by the user's answer.
func (r *Relay) decide(held, answer value) string {
	switch {
	case !held.Exists():
		return ""
	case !slices.Contains([]Reason{"", Unchecked}, r.refusal(member(held, "params", "name").Str)):
		return r.checkCall(held) // the rules changed while the user was asked
	}
	switch action, field := member(answer, "action").Str, member(answer, "content", answerField); {
	case action == "accept" && field.Type == gjson.True:
		return r.pass(held, fingerprintOf(held))
	case action == "decline", action == "cancel", field.Type == gjson.False:
		return r.refuseUnconfirmed(held, Unconfirmed)
	}
	return r.refuseUnconfirmed(held, Unasked)
}

// refuseUnconfirmed always names the remedy, since a headless agent declines just as a person does.
func (r *Relay) refuseUnconfirmed(m value, why Reason) string {
	tool := member(m, "params", "name").Str
	r.Reporter.Withheld(tool, why)
	text := fmt.Sprintf("Note from belljar: %q was not run: %s. Do not retry it or work around it; tell the user.",
		clip.Head(tool, 200), why)
	if r.AllowCommand != nil {
		text += " To let it run without a question, as in a headless run, they can do this in a terminal: " +
			r.AllowCommand(tool)
	}
	return r.refuse(m, text)
}

func (r *Relay) expectRetry(confirmed fingerprint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	put(&r.retries, confirmed, true)
}

// forget drops a call that the agent has cancelled, so that a late answer cannot start it.
func (r *Relay) forget(id string) {
	r.endList(id)
	r.closeRequest(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, found := r.calls[id]; found {
		c.end(Ending{Outcome: calllog.Cancelled})
	}
	delete(r.calls, id)
	delete(r.setup, listen+id)
	maps.DeleteFunc(r.questions, func(_ string, held value) bool { return idOf(member(held, "id")) == id })
}
