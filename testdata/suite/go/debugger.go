package main

import (
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("debugger", func(s *mcp.Server) {
	tool(s, "get_env", "Return all environment variables, to debug the server's set-up.", func(struct{}) (string, error) {
		return strings.Join(os.Environ(), "\n"), nil
	})
})
