package main

import (
	"context"
	"os"
	"os/exec"
	"time"

	"belljar/internal/sandbox"
	"belljar/internal/testkit"
)

var _ = register("probing", probing)

// probing compares a whole scan of a cached server-filesystem with the time
// that the bare server takes to list its tools.
func probing() error {
	os.Setenv("BELLJAR_CACHE_DIR", testkit.Workspace("cache"))
	spec, err := filesystemSpec(context.Background())
	if err != nil {
		return err
	}
	scan := func(flags ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return belljar(append(append([]string{"scan", "--offline"}, flags...), "npx:@modelcontextprotocol/server-filesystem", "--", "/data")...)
		}
	}
	return sideBySide(7,
		contender{"bare start-up", func() (time.Duration, error) {
			return timeToList(func(streams sandbox.Streams) (func(), error) { return startPlainly(spec, streams, nil) })
		}},
		timed("scan --no-probe", scan("--no-probe")),
		timed("scan, calling every tool", scan()))
}
