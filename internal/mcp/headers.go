package mcp

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"belljar/internal/mcp/wire"
)

const (
	headerSession  = "Mcp-Session-Id"
	headerRevision = "Mcp-Protocol-Version"
)

func (h *HTTP) sessionHeader() http.Header {
	header, state := http.Header{}, h.current()
	if state.session != "" {
		header.Set(headerSession, state.session)
	}
	if state.revision != "" && httpguts.ValidHeaderFieldValue(state.revision) {
		header.Set(headerRevision, state.revision)
	}
	return header
}

// headerFor returns the protocol's headers for one message. A stateless
// request repeats parts of its body in them, for proxies to route by.
func (h *HTTP) headerFor(p outbound) http.Header {
	if p.method == methodInitialize {
		return nil
	}
	if p.ownVersion == "" {
		return h.sessionHeader()
	}
	header := http.Header{}
	header.Set(headerRevision, p.ownVersion)
	header.Set("Mcp-Method", p.method)
	switch p.method {
	case "resources/read":
		header.Set("Mcp-Name", headerValue(p.params.Text("uri")))
	case "tasks/get", "tasks/update", "tasks/cancel":
		header.Set("Mcp-Name", headerValue(p.params.Text("taskId")))
	case "prompts/get":
		header.Set("Mcp-Name", headerValue(p.params.Text("name")))
	case "tools/call":
		header.Set("Mcp-Name", headerValue(p.params.Text("name")))
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, binding := range h.state.bindings[p.params.Text("name")] {
			binding.apply(header, p.params.Object("arguments"))
		}
	}
	return header
}

// headerBinding is an argument that a tool's schema marks with x-mcp-header.
type headerBinding struct {
	name string
	path []string
}

func (b headerBinding) apply(header http.Header, arguments wire.Object) {
	last := len(b.path) - 1
	for _, key := range b.path[:last] {
		arguments = arguments.Object(key)
	}
	if arguments.Has(b.path[last]) {
		header.Set("Mcp-Param-"+b.name, headerValue(arguments.Text(b.path[last])))
	}
}

func (h *HTTP) learnBindings(tools []json.RawMessage) {
	h.update(func(s *httpState) {
		if s.bindings == nil || len(s.bindings) > MaxEntries {
			s.bindings = map[string][]headerBinding{}
		}
		for _, raw := range tools {
			tool := wire.AsObject(raw)
			s.bindings[tool.Text("name")] = bindingsOf(tool.Object("inputSchema"), nil)
		}
	})
}

func bindingsOf(schema wire.Object, path []string) (bindings []headerBinding) {
	if len(path) == 8 { // each level parses all below it again
		return nil
	}
	for key, raw := range schema.Object("properties") {
		property, at := wire.AsObject(raw), append(slices.Clip(path), key)
		if name := property.Text("x-mcp-header"); httpguts.ValidHeaderFieldName(name) {
			bindings = append(bindings, headerBinding{name, at})
		}
		bindings = append(bindings, bindingsOf(property, at)...)
	}
	return bindings
}

// headerValue wraps in Base64 a value that a header cannot carry as it is.
func headerValue(value string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	if plain && value == strings.TrimSpace(value) && !strings.HasPrefix(value, prefix) {
		return value
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + suffix
}
