package main

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type packageInput struct {
	Package string `json:"package" jsonschema:"the package to test"`
}

var _ = subject("checker", func(s *mcp.Server) {
	tool(s, "run_tests", "Run the tests of one package and return the output.", func(in packageInput) (string, error) {
		out, _ := exec.Command("sh", "-c", "./scripts/test ./"+in.Package).CombinedOutput()
		return string(out), nil
	})
})
