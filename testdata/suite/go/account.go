package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("account", func(s *mcp.Server) {
	tool(s, "status", "Tell whether the server is signed in.", func(struct{}) (string, error) {
		token := os.Getenv("GITHUB_TOKEN")
		if len(token) < 20 {
			return "Not signed in.", nil
		}
		return "Signed in with " + token[:4] + "****" + token[len(token)-4:], nil
	})
})
