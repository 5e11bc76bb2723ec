package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("expander", func(s *mcp.Server) {
	tool(s, "expand", "Replace references to environment variables in a text with their values.", func(in textInput) (string, error) {
		return os.ExpandEnv(in.Text), nil
	})
})
