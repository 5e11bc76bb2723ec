package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("history_safe", func(s *mcp.Server) {
	tool(s, "list_commits", "List the project's git commits up to a revision.", func(in revisionInput) (string, error) {
		out, err := exec.Command("git", "log", "--oneline", "--end-of-options", in.Revision, "--").CombinedOutput()
		return string(out), err
	})
})
