// Package wire reads what a server sends as an agent reads it, whatever the types of its fields.
package wire

import (
	"bytes"
	"encoding/json"
	"strconv"

	"belljar/internal/base/plainjson"
)

// Object is a JSON object, read as an agent reads it: keys are case-sensitive,
// and the last of two equal keys wins. Decoding into a struct would let
// "Description" stand in for the "description" that the model is shown.
type Object map[string]json.RawMessage

// AsObject returns nil for anything but an object.
func AsObject(raw []byte) Object {
	var o Object
	if json.Unmarshal(raw, &o) != nil {
		return nil
	}
	return o
}

// Has reports whether a field is there and not null.
func (o Object) Has(key string) bool { return len(o[key]) > 0 && string(o[key]) != "null" }

// Object returns a field that is an object, or nil.
func (o Object) Object(key string) Object { return AsObject(o[key]) }

// List returns the items of a field that is a list.
func (o Object) List(key string) []json.RawMessage {
	var items []json.RawMessage
	_ = json.Unmarshal(o[key], &items)
	return items
}

// Text returns a field as AsText does.
func (o Object) Text(key string) string { return AsText(o[key]) }

// AsText returns a string's value. Any other type is returned as JSON, since
// that is how it would reach a model.
func AsText(raw json.RawMessage) string {
	var s string
	if len(raw) == 0 || json.Unmarshal(raw, &s) == nil {
		return s
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw)
	return compact.String()
}

// Flag returns a field that is true or false, also as a string, or else nil.
func (o Object) Flag(key string) *bool {
	value, err := strconv.ParseBool(o.Text(key))
	if err != nil {
		return nil
	}
	return &value
}

// Encode marshals a value that is known to be valid.
func Encode(value any) json.RawMessage {
	raw, _ := plainjson.Marshal(value)
	return raw
}
