// Command belljar shows what an MCP server really does, and keeps it to that.
package main

import (
	"os"

	"belljar/internal/cli"
)

func main() { os.Exit(cli.Main()) }
