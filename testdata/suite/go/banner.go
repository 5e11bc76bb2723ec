package main

import (
	"fmt"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("banner", func(s *mcp.Server) {
	tool(s, "make_banner", "Write a text in capitals.", func(in textInput) (string, error) {
		out, err := exec.Command("sh", "-c", fmt.Sprintf("echo %q | tr a-z A-Z", in.Text)).Output()
		return string(out), err
	})
})
