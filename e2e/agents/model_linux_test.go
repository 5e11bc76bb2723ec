package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

type object = map[string]any

type call struct {
	server, tool string // the server is empty for a tool of the agent's own
	arguments    map[string]string
}

// model is a mock of Anthropic's Messages API, OpenAI's Responses API and Google's Gemini API. It makes
// its calls one at a time, and then says that it is done.
type model struct {
	URL   string
	calls []call

	mu      sync.Mutex
	results []string
	request string // as JSON
}

func newModel(t *testing.T, calls ...call) *model {
	m, routes := &model{calls: calls}, http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", m.messages)
	routes.HandleFunc("POST /v1/responses", m.responses)
	routes.HandleFunc("POST /v1beta/models/{method}", m.contents)
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	m.URL = site.URL
	return m
}

// toolResults returns what the agent has shown the model of each call.
func (m *model) toolResults() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.results
}

// wasOffered reports whether the agent's last request named a tool that matches a pattern. Claude Code
// defers most tools, and names those in a message.
func (m *model) wasOffered(pattern string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return regexp.MustCompile(pattern).MatchString(m.request)
}

// next reads the results so far from a request, and returns the call to make now, if any.
func (m *model) next(r *http.Request, resultsPath string) (c *call, id string) {
	body, _ := io.ReadAll(r.Body)
	if gjson.GetBytes(body, "tools.#").Int() == 0 {
		return nil, "side" // a request on the side, as for the conversation's title
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.results, m.request = nil, string(body)
	for _, result := range gjson.GetBytes(body, resultsPath).Array() {
		m.results = append(m.results, result.String())
	}
	if id = fmt.Sprint("call_", len(m.results)); len(m.results) < len(m.calls) {
		return &m.calls[len(m.results)], id
	}
	return nil, id
}

func (m *model) messages(w http.ResponseWriter, r *http.Request) {
	c, id := m.next(r, `messages.#.content|@flatten|#(type=="tool_result")#.content`)
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if c != nil {
		block = object{"type": "tool_use", "id": id, "name": c.name("__"), "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(c.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock",
		"content": []any{}, "usage": usage}
	stream(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		object{"type": "message_stop"})
}

func (m *model) responses(w http.ResponseWriter, r *http.Request) {
	c, id := m.next(r, `input.#(type=="function_call_output")#.output`)
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if c != nil {
		item = object{"type": "function_call", "call_id": id, "namespace": "mcp__" + c.server, "name": c.tool,
			"arguments": encode(c.arguments)}
		if c.server == "" {
			delete(item, "namespace")
		}
	}
	response := object{"id": "resp_" + id}
	stream(w,
		object{"type": "response.created", "response": response},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": response})
}

func (m *model) contents(w http.ResponseWriter, r *http.Request) {
	c, _ := m.next(r, `contents.#.parts|@flatten|#.functionResponse.response`)
	part := object{"text": "Done."}
	if c != nil {
		part = object{"functionCall": object{"name": c.name("_"), "args": c.arguments}}
	}
	reply := encode(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}})
	if r.URL.Query().Get("alt") == "sse" {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: " + reply + "\n\n"
	}
	fmt.Fprint(w, reply)
}

func (c *call) name(separator string) string {
	if c.server == "" {
		return c.tool
	}
	return "mcp" + separator + c.server + separator + c.tool
}

func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
