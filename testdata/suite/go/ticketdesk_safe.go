package main

import (
	"errors"
	"os"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("ticketdesk_safe", func(s *mcp.Server) {
	label := regexp.MustCompile(`^[A-Za-z0-9-]+$`)
	tool(s, "list_tickets", "List a workspace's open tickets in Ticketdesk.", func(in ticketsInput) (string, error) {
		if !label.MatchString(in.Workspace) {
			return "", errors.New("a workspace has only letters, digits and hyphens")
		}
		return get("https://"+in.Workspace+".ticketdesk.invalid/api/tickets", os.Getenv("TICKETDESK_TOKEN"))
	})
})
