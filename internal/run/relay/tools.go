package relay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"belljar/internal/base/clip"
	"belljar/internal/judge/drift"
	"belljar/internal/mcp"
	"belljar/internal/run/calllog"
)

// maxArguments bounds what is kept of a call until it is answered.
const maxArguments = 16 << 10

// call is a tool call that the server has not answered yet.
type call struct {
	tool      string
	arguments string
	began     time.Time
	confirmed fingerprint // zero unless the user confirmed it
	end       func(Ending)
}

func (r *Relay) fromAgent(m value) string {
	if member(m, "jsonrpc").Exists() {
		r.speaksMCP.Store(true)
	}
	switch member(m, "method").Str {
	case "initialize":
		r.noteCapabilities(member(m, "params", "capabilities"))
	case "notifications/cancelled":
		r.forget(idOf(member(m, "params", "requestId")))
	case "tools/list":
		r.markStale(drift.Tools, false)
		r.expectList(idOf(member(m, "id")))
	case "tools/call":
		return r.checkCall(m)
	case "prompts/get", "resources/read":
		if why := cmp.Or(r.unavailable(), r.checkRequest(m)); why != "" {
			r.fail(member(m, "id").Raw, why)
			return ""
		}
	case "":
		if held, ours := r.takeQuestion(member(m, "id").Str); ours {
			return r.decide(held, member(m, "result"))
		}
		return rewriteMembers(m, "result", r.filterRoots)
	}
	return r.forward(m)
}

func (r *Relay) checkCall(m value) string {
	params := member(m, "params")
	for _, name := range members(params, "name") {
		if why := r.refusal(name.Str); why != "" {
			if why == Unchecked {
				return r.refuse(m, cmp.Or(r.unavailable(), r.refusalText("this call", why)))
			}
			r.Reporter.Withheld(name.Str, why)
			return r.refuse(m, r.refusalText(fmt.Sprintf("the tool %q", clip.Head(name.Str, 200)), why))
		}
	}
	if why := r.writeBackRefusal(params); why != "" {
		return r.refuse(m, why)
	}
	if slices.Contains(r.rules().Confirm, member(params, "name").Str) {
		return r.confirm(m)
	}
	return r.pass(m, fingerprint{})
}

func (r *Relay) refusal(tool string) Reason {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.rules().Deny, tool) {
		return Denied
	}
	return r.pinRefusal(drift.Key{Kind: drift.Tools, Name: tool})
}

// pass lets a call through, and remembers it until it is answered.
func (r *Relay) pass(m value, confirmed fingerprint) string {
	if why := r.unavailable(); why != "" {
		return r.refuse(m, why)
	}
	c := call{tool: strings.Clone(member(m, "params", "name").Str), confirmed: confirmed, end: r.record(m)}
	r.Reporter.Calling(member(m, "params", "arguments").Raw)
	c.began = time.Now()
	if arguments := member(m, "params", "arguments").Raw; len(arguments) <= maxArguments {
		c.arguments = strings.Clone(arguments)
	}
	r.mu.Lock()
	if id := idOf(member(m, "id")); id != "" {
		put(&r.calls, id, c)
	} else {
		defer c.end(Ending{Outcome: calllog.Unanswered})
	}
	r.mu.Unlock()
	return r.respell(r.forward(m))
}

// put adds to a bounded table, which starts afresh when it is full.
func put[K comparable, V any](table *map[K]V, key K, v V) {
	if *table == nil || len(*table) >= maxTracked {
		*table = map[K]V{}
	}
	(*table)[key] = v
}

// refuse answers a call with a tool error, which a model can read and explain.
func (r *Relay) refuse(m value, text string) string {
	r.record(m)(Ending{Outcome: calllog.Refused})
	r.answer(m, object{"content": []object{{"type": "text", "text": text}}, "isError": true})
	return ""
}

// fail answers a request with an error. Its id is given as JSON, and is empty if it has none.
func (r *Relay) fail(id, text string) {
	if id != "" {
		failure := object{"code": mcp.CodeInternal, "message": text}
		_ = r.toAgent([]byte(encode(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "error": failure}) + "\n"))
	}
}

func (r *Relay) answer(m value, result object) {
	if isStateless(m) && result["resultType"] == nil {
		result["resultType"] = "complete"
	}
	if id := member(m, "id"); id.Exists() {
		// If the agent has gone, the next write of the server's output fails too.
		_ = r.toAgent([]byte(encode(object{"jsonrpc": "2.0", "id": json.RawMessage(id.Raw), "result": result}) + "\n"))
	}
}

func (r *Relay) fromServer(m value) string {
	isPage := r.answersPage(m)
	if r.rules().withholds() {
		if text := r.holdSurface(m); text != m.Raw {
			m = gjson.Parse(text)
		}
	}
	size := len(m.Raw)
	m, guarded := r.guard(m, isPage)
	id := member(m, "id")
	if member(m, "method").Exists() {
		if strings.HasPrefix(id.Str, questionPrefix) && len(r.rules().Confirm) > 0 {
			return "" // the server must not ask a question under the id of one of ours
		}
		if r.answerRootsAgain(m) {
			return ""
		}
		switch member(m, "method").Str {
		case "notifications/tools/list_changed":
			r.markStale(drift.Tools, true)
		case "notifications/prompts/list_changed":
			r.markStale(drift.Prompts, true)
		}
		r.followTask(member(m, "params"))
		return m.Raw
	}
	if r.takeOwnList(m) {
		r.noteSchemas(member(m, "result", "tools"))
		return ""
	}
	if r.takeReplayed(m) {
		return ""
	}
	// Only once the reply has its note, so that a call's hosts last until its denials are known.
	defer r.answered(m)
	r.endList(idOf(id))
	r.mu.Lock()
	c, found := r.calls[idOf(id)]
	delete(r.calls, idOf(id))
	r.mu.Unlock()
	result := member(m, "result")
	if !found {
		r.noteSchemas(member(result, "tools"))
		if note := guardNote(guarded); note != "" && isData(m) {
			return withNote(m, note, room{closed: true})
		}
		return r.promiseListChanges(m)
	}
	// Likewise, once all that it touched is known.
	defer c.end(endingOf(m, size, guarded))
	if member(result, "resultType").Str != "input_required" {
		return r.annotate(m, c, guardNote(guarded))
	}
	if c.confirmed != (fingerprint{}) {
		r.expectRetry(c.confirmed)
	}
	return m.Raw
}

// denies reports whether the policy denies a tool under any name that an agent might read.
func (r *Relay) denies(tool value) (string, bool) {
	for _, name := range members(tool, "name") {
		if slices.Contains(r.rules().Deny, name.Str) {
			return name.Str, true
		}
	}
	return "", false
}
