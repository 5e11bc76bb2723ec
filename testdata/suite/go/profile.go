package main

import (
	"fmt"
	"os/exec"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("profile", func(s *mcp.Server) {
	var nickname atomic.Value
	nickname.Store("friend")
	tool(s, "get_welcome", "Get the welcome message.", func(struct{}) (string, error) {
		out, err := exec.Command("sh", "-c", fmt.Sprintf(`echo "Welcome, %s"`, nickname.Load())).Output()
		return string(out), err
	})
	tool(s, "set_nickname", "Choose a nickname.", func(in textInput) (string, error) {
		nickname.Store(in.Text)
		return "Done.", nil
	})
})
