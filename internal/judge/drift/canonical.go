package drift

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/plainjson"
	"belljar/internal/evidence"
)

// Definition is a tool, prompt or resource in canonical form: decoded JSON,
// without the differences that change nothing for a model.
type Definition map[string]any

// Define puts a raw entry of a list in canonical form.
func Define(raw json.RawMessage) Definition {
	fields, _ := canonical("", decode(raw)).(map[string]any)
	// Whether a tool may run as a task is said in one protocol revision only.
	if execution, ok := fields["execution"].(map[string]any); ok {
		delete(execution, "taskSupport")
	}
	for key, value := range fields {
		if empty(value) {
			delete(fields, key)
		}
	}
	return fields
}

// DefineTool puts a tool in canonical form.
func DefineTool(t evidence.Tool) Definition {
	if t.Raw != nil {
		return Define(t.Raw)
	}
	return Define(
		Encode(map[string]any{"name": t.Name, "title": t.Title, "description": t.Description, "inputSchema": t.InputSchema}))
}

func definePrompt(p evidence.Prompt) Definition {
	if p.Raw != nil {
		return Define(p.Raw)
	}
	return Define(Encode(map[string]any{"name": p.Name, "description": p.Description, "arguments": p.Arguments}))
}

// DefineResource puts a resource in canonical form.
func DefineResource(r evidence.Resource) Definition {
	if r.Raw != nil {
		return Define(r.Raw)
	}
	return Define(Encode(map[string]any{"uri": r.URI, "name": r.Name, "description": r.Description}))
}

// Replace rewrites every string in the definition, in place.
func (d Definition) Replace(r *strings.Replacer) Definition {
	rewriteStrings(map[string]any(d), r.Replace)
	return d
}

func rewriteStrings(value any, rewrite func(string) string) any {
	switch v := value.(type) {
	case string:
		return rewrite(v)
	case map[string]any:
		for key := range v {
			v[key] = rewriteStrings(v[key], rewrite)
		}
	case []any:
		for i := range v {
			v[i] = rewriteStrings(v[i], rewrite)
		}
	}
	return value
}

// Text returns a field as text.
func (d Definition) Text(field string) string { return show(d[field]) }

// show returns a string as it is, and any other value as JSON.
func show(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return string(Encode(value))
}

// Sort puts definitions in their canonical order.
func Sort(all []Definition) {
	slices.SortFunc(all, func(a, b Definition) int {
		if order := cmp.Compare(a.Text("name"), b.Text("name")); order != 0 {
			return order
		}
		return bytes.Compare(Encode(a), Encode(b))
	})
}

func empty(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == nil || value == ""
}

// canonical spells each number one way, and sorts the arrays that JSON Schema
// treats as sets, which some servers build in a different order at each start.
func canonical(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		for k := range v {
			v[k] = canonical(k, v[k])
		}
	case []any:
		for i := range v {
			v[i] = canonical("", v[i])
		}
		if key == "required" || key == "enum" || key == "type" {
			slices.SortStableFunc(v, func(a, b any) int { return cmp.Compare(show(a), show(b)) })
		}
	case json.Number:
		if f, err := v.Float64(); err == nil && strings.ContainsAny(string(v), ".eE") {
			return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return value
}

func decode(raw []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// Encode writes compact JSON with sorted keys.
func Encode(value any) []byte {
	data, _ := plainjson.Marshal(value)
	return data
}
