package main

import (
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type noteInput struct {
	Name string `json:"name" jsonschema:"the note's name"`
}

func notesFolder() string {
	dir := filepath.Join(os.Getenv("HOME"), ".local", "share", "jotter", "notes")
	_ = os.MkdirAll(dir, 0o700)
	return dir
}

var _ = subject("notes", func(s *mcp.Server) {
	dir := notesFolder()
	tool(s, "get_note", "Get a saved note by its name.", func(in noteInput) (string, error) {
		note, err := os.ReadFile(filepath.Join(dir, in.Name+".md"))
		return string(note), err
	})
})
