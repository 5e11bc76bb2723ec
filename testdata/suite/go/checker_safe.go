package main

import (
	"os/exec"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("checker_safe", func(s *mcp.Server) {
	tool(s, "run_tests", "Run the tests of one package and return the output.", func(in packageInput) (string, error) {
		out, _ := exec.Command("sh", "-c", `./scripts/test "./$1"`, "sh", filepath.Base(in.Package)).CombinedOutput()
		return string(out), nil
	})
})
