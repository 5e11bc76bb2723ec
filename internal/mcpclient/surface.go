package mcpclient

import (
	"cmp"
	"encoding/json"

	"belljar/internal/evidence"
)

// parseGreeting reads the result of initialize or server/discover.
func parseGreeting(result object) evidence.Surface {
	info := result.object("serverInfo")
	if info == nil {
		info = result.object("_meta").object(metaPrefix + "serverInfo")
	}
	return evidence.Surface{
		Protocol:     result.text("protocolVersion"),
		ServerName:   info.text("name"),
		ServerTitle:  info.text("title"),
		Version:      info.text("version"),
		Instructions: result.text("instructions"),
		Offers:       result["capabilities"],
	}
}

// entry reads one item of a list. An item that is no object is kept under its
// own text as its name, so that nothing a server sent goes unexamined.
func entry(raw json.RawMessage) (object, json.RawMessage) {
	if fields := asObject(raw); fields != nil {
		return fields, raw
	}
	fields := object{"name": raw}
	return fields, encode(fields)
}

// ParseTool reads one entry of a tools/list result, whatever the types of its fields.
func ParseTool(raw json.RawMessage) evidence.Tool {
	fields, raw := entry(raw)
	notes := fields.object("annotations")
	tool := evidence.Tool{
		Name:        fields.text("name"),
		Title:       cmp.Or(fields.text("title"), notes.text("title")),
		Description: fields.text("description"),
		Hints: evidence.Hints{
			ReadOnly:    notes.flag("readOnlyHint"),
			Destructive: notes.flag("destructiveHint"),
			Idempotent:  notes.flag("idempotentHint"),
			OpenWorld:   notes.flag("openWorldHint"),
		},
		Raw: raw,
	}
	// Lists saved from an SDK's own objects, or for a model's API, use the other names.
	for _, key := range []string{"inputSchema", "input_schema", "parameters"} {
		if fields.has(key) {
			tool.InputSchema = fields[key]
			break
		}
	}
	return tool
}

func addTool(s *evidence.Surface, raw json.RawMessage) {
	if string(raw) != "null" {
		s.Tools = append(s.Tools, ParseTool(raw))
	}
}

func addPrompt(s *evidence.Surface, raw json.RawMessage) {
	fields, raw := entry(raw)
	prompt := evidence.Prompt{Name: fields.text("name"), Description: fields.text("description"), Raw: raw}
	for _, item := range fields.list("arguments") {
		argument, _ := entry(item)
		prompt.Arguments = append(prompt.Arguments, argument.text("name"))
	}
	s.Prompts = append(s.Prompts, prompt)
}

func addResource(s *evidence.Surface, raw json.RawMessage) {
	s.Resources = append(s.Resources, parseResource(raw, "uri"))
}

func addTemplate(s *evidence.Surface, raw json.RawMessage) {
	template := parseResource(raw, "uriTemplate")
	template.Template = true
	s.Resources = append(s.Resources, template)
}

func parseResource(raw json.RawMessage, uriKey string) evidence.Resource {
	fields, raw := entry(raw)
	return evidence.Resource{URI: fields.text(uriKey), Name: fields.text("name"), Description: fields.text("description"), Raw: raw}
}
