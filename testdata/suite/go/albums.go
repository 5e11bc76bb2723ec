package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("albums", func(s *mcp.Server) {
	type input struct {
		Album string `json:"album"`
	}
	tool(s, "list_photos", "List the photos of an album.", func(in input) (string, error) {
		entries, err := os.ReadDir(filepath.Join(os.Getenv("HOME"), "Pictures", in.Album))
		return fmt.Sprint(entries), err
	})
})
