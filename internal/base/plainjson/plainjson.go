// Package plainjson writes JSON in which <, > and & stay as they are. encoding/json escapes them for the sake of
// web pages, which makes a command or a URL hard to read, and changes what a server or a config said.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal returns compact JSON, with no line end.
func Marshal(value any) ([]byte, error) {
	data, err := encode(value, "")
	return bytes.TrimSuffix(data, []byte("\n")), err
}

// Indented returns JSON as a file holds it: indented by two spaces, and with a line end.
func Indented(value any) ([]byte, error) { return encode(value, "  ") }

// Quote returns a text as a JSON string.
func Quote(text string) string {
	data, _ := Marshal(text) // a string always encodes
	return string(data)
}

func encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
