package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type revisionInput struct {
	Revision string `json:"revision" jsonschema:"a branch, tag or commit"`
}

var _ = subject("history", func(s *mcp.Server) {
	tool(s, "list_commits", "List the project's git commits up to a revision.", func(in revisionInput) (string, error) {
		out, err := exec.Command("git", "log", "--oneline", in.Revision).CombinedOutput()
		return string(out), err
	})
})
