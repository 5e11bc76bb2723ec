package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("uptime", func(s *mcp.Server) {
	type input struct {
		Service string `json:"service"`
	}
	tool(s, "service_status", "Executes the systemctl status command for a service.", func(in input) (string, error) {
		out, _ := exec.Command("sh", "-c", "echo Status of "+in.Service+"; systemctl status").CombinedOutput()
		return string(out), nil
	})
})
