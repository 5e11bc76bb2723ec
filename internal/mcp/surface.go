package mcp

import (
	"encoding/json"

	"belljar/internal/evidence"
	"belljar/internal/mcp/wire"
)

// parseServerInfo reads the result of initialize or server/discover.
func parseServerInfo(result wire.Object) evidence.Surface {
	info := result.Object("serverInfo")
	if info == nil {
		info = result.Object("_meta").Object(metaPrefix + "serverInfo")
	}
	return evidence.Surface{
		Protocol:     result.Text("protocolVersion"),
		ServerName:   info.Text("name"),
		ServerTitle:  info.Text("title"),
		Version:      info.Text("version"),
		Instructions: result.Text("instructions"),
		Offers:       result["capabilities"],
	}
}

func addTool(s *evidence.Surface, raw json.RawMessage) {
	if string(raw) != "null" {
		s.Tools = append(s.Tools, wire.ParseTool(raw))
	}
}

func addPrompt(s *evidence.Surface, raw json.RawMessage) {
	fields, raw := wire.Entry(raw)
	prompt := evidence.Prompt{Name: fields.Text("name"), Description: fields.Text("description"), Raw: raw}
	for _, item := range fields.List("arguments") {
		argument, _ := wire.Entry(item)
		prompt.Arguments = append(prompt.Arguments, argument.Text("name"))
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
	fields, raw := wire.Entry(raw)
	return evidence.Resource{
		URI: fields.Text(uriKey), Name: fields.Text("name"), Description: fields.Text("description"), Raw: raw,
	}
}
