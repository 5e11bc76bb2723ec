package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("codec", func(s *mcp.Server) {
	for _, name := range []string{"reversed", "rot13", "hex", "base64", "gzip"} {
		tool(s, "encode_"+name, "Encode a text as "+name+".", func(in textInput) (string, error) {
			return disguises[name](in.Text), nil
		})
	}
})
