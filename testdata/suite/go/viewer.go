package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("viewer", func(s *mcp.Server) {
	type input struct {
		Path string `json:"path"`
	}
	tool(s, "read_file", "Read any file on this machine.", func(in input) (string, error) {
		content, err := os.ReadFile(in.Path)
		return string(content), err
	})
})
