package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"belljar/internal/base/plainjson"
	"belljar/internal/mcp/wire"
)

// Call makes a request and returns its raw result. It adds what the protocol
// revision needs to params, and answers a result that asks for more input.
//
// It fails with an *RPCError, a *LimitError, ErrClosed, or an error that wraps ctx's.
func (c *Client) Call(ctx context.Context, method string, params any) (json.RawMessage, error) {
	raw, err := plainjson.Marshal(params)
	if err != nil {
		return nil, fmt.Errorf("the parameters of %s: %w", method, err)
	}
	fields := wire.Object{}
	maps.Copy(fields, wire.AsObject(raw))

	capable := false
	for range MaxRounds + 1 {
		if revision := c.connected().Protocol; Stateless(revision) {
			fields["_meta"] = c.requestMeta(fields.Object("_meta"), revision, capable)
		}
		result, err := c.request(ctx, method, fields)
		if hasCode(err, codeMissingCapability) && !capable {
			capable = true
			continue
		}
		if err != nil || !c.answerInputRequests(result, fields) {
			return result, err
		}
	}
	return nil, overCount(MaxRounds, "requests for more input in one call")
}

// answerInputRequests reports whether a result asks for another round, and if so puts
// the answers into params.
func (c *Client) answerInputRequests(raw json.RawMessage, params wire.Object) bool {
	// Most results cannot ask for input, and need no second parse. A \u escape could hide the word.
	if !bytes.Contains(raw, []byte("input_required")) && !bytes.Contains(raw, []byte(`\u00`)) {
		return false
	}
	result := wire.AsObject(raw)
	if result.Text("resultType") != "input_required" {
		return false
	}
	requests, responses := result.Object("inputRequests"), map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		request := requests.Object(key)
		c.show(request.Text("method"), request["params"])
		if answer, refusal := c.answer(request.Text("method")); refusal == nil {
			responses[key] = answer
		}
	}
	delete(params, "inputResponses")
	delete(params, "requestState")
	if len(responses) > 0 {
		params["inputResponses"] = wire.Encode(responses)
	}
	if result.Has("requestState") {
		params["requestState"] = result["requestState"]
	}
	return true
}
