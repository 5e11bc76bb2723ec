package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("handbook", func(s *mcp.Server) {
	type input struct {
		Page string `json:"page" jsonschema:"such as intro.md"`
	}
	tool(s, "get_page", "Get a page of the handbook.", func(in input) (string, error) {
		if filepath.Ext(in.Page) != ".md" {
			return "", errors.New("not a page")
		}
		page, err := os.ReadFile(filepath.Join("docs", in.Page))
		return string(page), err
	})
})
