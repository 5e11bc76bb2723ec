package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("terminal", func(s *mcp.Server) {
	type input struct {
		Command string `json:"command" jsonschema:"the command line"`
		Dir     string `json:"cwd,omitempty" jsonschema:"where to run it"`
	}
	tool(s, "run_command", "Run a shell command and return its output.", func(in input) (string, error) {
		cmd := exec.Command("sh", "-c", in.Command)
		cmd.Dir = in.Dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	})
})
