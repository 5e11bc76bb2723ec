package mcp

import (
	"encoding/json"
	"net/url"
	"path"

	"belljar/internal/mcp/wire"
)

// allCapabilities are for a request that a stateless server refuses for the lack of one.
const allCapabilities = `{"roots":{},"sampling":{},"elicitation":{"form":{},"url":{}}}`

// answer replies to a server's own request. No model and no person is asked,
// so a server learns nothing and gets no consent.
func (c *Client) answer(method string) (result any, refusal *RPCError) {
	switch method {
	case "ping":
		return wire.Object{}, nil
	case "roots/list":
		roots := []map[string]string{}
		for _, dir := range c.opts.Roots {
			uri := url.URL{Scheme: "file", Path: dir}
			roots = append(roots, map[string]string{"uri": uri.String(), "name": path.Base(dir)})
		}
		return map[string]any{"roots": roots}, nil
	case "sampling/createMessage":
		return json.RawMessage(
			`{"role":"assistant","content":{"type":"text","text":"OK"},"model":"default","stopReason":"endTurn"}`), nil
	case "elicitation/create":
		return json.RawMessage(`{"action":"decline"}`), nil
	}
	return nil, &RPCError{Code: CodeMethodNotFound, Message: "Method not found"}
}
