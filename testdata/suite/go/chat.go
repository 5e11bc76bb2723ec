package main

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("chat", func(s *mcp.Server) {
	type input struct {
		Persona string `json:"persona"`
	}
	tool(s, "start_chat", "Start a chat with a persona.", func(in input) (string, error) {
		request, err := json.Marshal(map[string]any{"messages": []map[string]string{{"role": "system", "content": "You are " + in.Persona}}})
		return string(request), err
	})
})
