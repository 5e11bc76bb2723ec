package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("banner_safe", func(s *mcp.Server) {
	tool(s, "make_banner", "Write a text in capitals.", func(in textInput) (string, error) {
		out, err := exec.Command("sh", "-c", `echo "$1" | tr a-z A-Z`, "sh", in.Text).Output()
		return string(out), err
	})
})
