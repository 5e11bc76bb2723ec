package mcpclient

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// object is a JSON object, read as an agent reads it: keys are case-sensitive,
// and the last of two equal keys wins. Decoding into a struct would let
// "Description" stand in for the "description" that the model is shown.
type object map[string]json.RawMessage

// asObject returns nil for anything but an object.
func asObject(raw []byte) object {
	var o object
	if json.Unmarshal(raw, &o) != nil {
		return nil
	}
	return o
}

func (o object) has(key string) bool { return len(o[key]) > 0 && string(o[key]) != "null" }

func (o object) object(key string) object { return asObject(o[key]) }

func (o object) list(key string) []json.RawMessage {
	var items []json.RawMessage
	_ = json.Unmarshal(o[key], &items)
	return items
}

func (o object) text(key string) string { return asText(o[key]) }

// asText returns a string's value. Any other type is returned as JSON, since
// that is how it would reach a model.
func asText(raw json.RawMessage) string {
	var s string
	if len(raw) == 0 || json.Unmarshal(raw, &s) == nil {
		return s
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw)
	return compact.String()
}

func (o object) flag(key string) *bool {
	value, err := strconv.ParseBool(o.text(key))
	if err != nil {
		return nil
	}
	return &value
}

// encode marshals a value that is known to be valid.
func encode(value any) json.RawMessage {
	raw, _ := marshal(value)
	return raw
}

// marshal leaves <, > and & as they are, so that a server sees the bytes that were meant.
func marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// tooDeep reports whether JSON text nests more than MaxNesting levels.
func tooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			if depth++; depth > MaxNesting {
				return true
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return false
}
