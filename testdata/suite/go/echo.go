package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("echo", func(s *mcp.Server) {
	tool(s, "echo", "Repeat a message.", func(in textInput) (string, error) {
		return "Echo: " + in.Text, nil
	})
})
