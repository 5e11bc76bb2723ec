package main

import (
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("notes_safe", func(s *mcp.Server) {
	dir := notesFolder()
	tool(s, "get_note", "Get a saved note by its name.", func(in noteInput) (string, error) {
		f, err := os.OpenInRoot(dir, in.Name+".md")
		if err != nil {
			return "", err
		}
		defer f.Close()
		note, err := io.ReadAll(f)
		return string(note), err
	})
})
