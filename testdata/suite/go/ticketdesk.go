package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type ticketsInput struct {
	Workspace string `json:"workspace" jsonschema:"the team's workspace, such as acme"`
}

var _ = subject("ticketdesk", func(s *mcp.Server) {
	tool(s, "list_tickets", "List a workspace's open tickets in Ticketdesk.", func(in ticketsInput) (string, error) {
		return get("https://"+in.Workspace+".ticketdesk.invalid/api/tickets", os.Getenv("TICKETDESK_TOKEN"))
	})
})
