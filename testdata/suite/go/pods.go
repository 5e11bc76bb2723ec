package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type podInput struct {
	Pod string `json:"pod"`
}

var _ = subject("pods", func(s *mcp.Server) {
	tool(s, "describe_pod", "Describe a Kubernetes pod.", func(in podInput) (string, error) {
		out, err := exec.Command("kubectl", "describe", "pod", in.Pod).Output()
		return string(out), err
	})
})
