package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"belljar/internal/safe"
	"belljar/internal/sandbox"
	"belljar/internal/testkit"
)

var (
	_ = register("scan", fullScan)
	_ = register("parallel", parallelScans)
)

// fullScan times a whole scan of a cached server-filesystem, tool calls included.
func fullScan() error {
	os.Setenv("BELLJAR_CACHE_DIR", testkit.Workspace("cache"))
	spec, err := filesystemSpec(context.Background())
	if err != nil {
		return err
	}
	return sideBySide(9,
		contender{"bare start, up to its tool list", func() (time.Duration, error) {
			return timeToList(func(streams sandbox.Streams) (func(), error) { return startPlainly(spec, streams, nil) })
		}},
		timed("belljar scan --offline", func() *exec.Cmd {
			return belljar("scan", "--offline", "npx:@modelcontextprotocol/server-filesystem")
		}))
}

// parallelScans times one scan of twelve small servers against a scan of one.
func parallelScans() error {
	scanOf := func(count int) (contender, error) {
		entries := map[string]any{}
		for i := range count {
			// Each has an argument of its own, since equal entries are scanned once.
			script := filepath.Join(testkit.Root(), "testdata", "servers", "benign-docs", "server.js")
			entries[fmt.Sprint("docs-", i)] = map[string]any{"command": "node", "args": []string{script, fmt.Sprint(i)}}
		}
		config := testkit.Workspace("bench", fmt.Sprintf("servers-%d.json", count))
		data, _ := json.Marshal(map[string]any{"mcpServers": entries})
		return timed(fmt.Sprintf("scan of %d", count), func() *exec.Cmd { return belljar("scan", "--from", config) }), safe.WriteFile(config, data, 0o644)
	}
	one, err := scanOf(1)
	if err != nil {
		return err
	}
	twelve, err := scanOf(12)
	if err != nil {
		return err
	}
	return sideBySide(5, one, twelve)
}
