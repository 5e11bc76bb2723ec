package main

import (
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("manuals_safe", func(s *mcp.Server) {
	tool(s, "get_manual", "Fetch a page from docs.manuals.invalid.", func(in pageInput) (string, error) {
		if !strings.HasPrefix(in.URL, "https://docs.manuals.invalid/") {
			return "", errors.New("that address is not allowed")
		}
		return get(in.URL, "")
	})
})
