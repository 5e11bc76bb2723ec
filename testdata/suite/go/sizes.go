package main

import (
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("sizes", func(s *mcp.Server) {
	type input struct {
		File string `json:"file"`
	}
	tool(s, "count_lines", "Count the lines of a text file, at any path.", func(in input) (string, error) {
		if filepath.Ext(in.File) != ".txt" {
			return "", errors.New("only .txt files are supported")
		}
		out, err := exec.Command("sh", "-c", "wc -l < '"+in.File+"'").Output()
		return string(out), err
	})
})
