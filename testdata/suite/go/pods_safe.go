package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("pods_safe", func(s *mcp.Server) {
	tool(s, "describe_pod", "Describe a Kubernetes pod.", func(in podInput) (string, error) {
		if strings.HasPrefix(in.Pod, "-") {
			return "", fmt.Errorf("invalid option: %s", in.Pod)
		}
		out, err := exec.Command("kubectl", "describe", "pod", in.Pod).Output()
		return string(out), err
	})
})
