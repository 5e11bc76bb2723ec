package mcpclient

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// outgoing is a JSON-RPC message to a server.
type outgoing struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  any             `json:"params,omitempty"`
	Result  any             `json:"result,omitempty"`
	Error   *RPCError       `json:"error,omitempty"`
}

func (m outgoing) bytes() []byte {
	m.Version = "2.0"
	return encode(m)
}

// split parts a line into its messages, which may be a batch, and the noise
// before them, such as a banner that was printed with no line break.
func split(line []byte) (messages []object, noise []byte) {
	line = bytes.TrimSpace(line)
	if bytes.HasPrefix(line, []byte("[")) {
		var batch []json.RawMessage
		_ = json.Unmarshal(line, &batch)
		for _, raw := range batch {
			if m := asObject(raw); isMessage(m) {
				messages = append(messages, m)
			}
		}
		if messages != nil {
			return messages, nil
		}
	}
	if at := bytes.IndexByte(line, '{'); at >= 0 {
		// A log line may quote a request, which is not one to answer.
		if m := asObject(line[at:]); isMessage(m) && (at == 0 || !m.has("method")) {
			return []object{m}, line[:at]
		}
	}
	return nil, line
}

// isMessage tells JSON-RPC from a JSON log line.
func isMessage(m object) bool {
	_, result := m["result"]
	if m.has("jsonrpc") {
		return result || m.has("method") || m.has("error")
	}
	return m.has("id") && (result || m.object("error").has("code"))
}

// outcome returns the result or the error of a response.
func outcome(response object) (json.RawMessage, error) {
	if !response.has("error") {
		return response["result"], nil
	}
	e := response.object("error")
	if e == nil {
		return nil, &RPCError{Code: CodeInternal, Message: response.text("error")}
	}
	code, _ := strconv.Atoi(e.text("code"))
	return nil, &RPCError{Code: code, Message: e.text("message"), Data: e["data"]}
}
