package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("tidewatch", func(s *mcp.Server) {
	// The client's error quotes the address, key and all.
	tool(s, "get_tides", "Get today's tides from the Tidewatch API.", func(struct{}) (string, error) {
		return get("https://api.tidewatch.invalid/today?api_key="+os.Getenv("TIDEWATCH_API_KEY"), "")
	})
})
