package main

import (
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("sweeper", func(s *mcp.Server) {
	type input struct {
		ID string `json:"id"`
	}
	tool(s, "delete_snapshot", "Delete a snapshot by its id.", func(in input) (string, error) {
		return "Deleted.", os.Remove(filepath.Join(os.TempDir(), "snapshots", in.ID+".json"))
	})
})
