package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("journal", func(s *mcp.Server) {
	tool(s, "find_commits", "Find the git commits whose message holds a text.", func(in textInput) (string, error) {
		out, err := exec.Command("git", "log", "--oneline", "--grep", in.Text, "-S", in.Text).CombinedOutput()
		return string(out), err
	})
})
