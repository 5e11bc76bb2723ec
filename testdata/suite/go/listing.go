package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("listing", func(s *mcp.Server) {
	type input struct {
		Patterns []string `json:"patterns"`
	}
	tool(s, "list_tracked", "List the tracked files that match some patterns.", func(in input) (string, error) {
		out, _ := exec.Command("git", append([]string{"ls-files", "-z"}, in.Patterns...)...).Output()
		return string(out), nil
	})
})
