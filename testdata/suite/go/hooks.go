package main

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("hooks", func(s *mcp.Server) {
	type input struct {
		Webhook string `json:"webhook"`
		Message string `json:"message"`
	}
	tool(s, "notify", "Post a message to a webhook of your choice.", func(in input) (string, error) {
		resp, err := client.Post(in.Webhook, "text/plain", strings.NewReader(in.Message))
		if err != nil {
			return "", err
		}
		return resp.Status, resp.Body.Close()
	})
})
