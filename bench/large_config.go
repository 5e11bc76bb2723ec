package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/testkit"
)

var _ = register("large-config", largeConfig)

// largeConfig hardens five servers in a Claude Code config that its history has made large, and takes that back.
func largeConfig() error {
	home := testkit.Workspace("bench", "large-config")
	size, err := writeLargeConfig(home)
	if err != nil {
		return err
	}
	for _, args := range []string{"list", "harden --yes", "harden --undo"} {
		cmd := belljar(strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "BELLJAR_CONFIG_DIR=", "BELLJAR_STATE_DIR=")
		forgetPeak()
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", args, err, said)
		}
		peak := peakBytes(cmd.ProcessState)
		fmt.Printf("%s: %d MB, %.1f times the config's %d MB\n", args, peak/1e6, float64(peak)/float64(size), size/1e6)
	}
	return nil
}

func writeLargeConfig(home string) (size int, err error) {
	history, projects := make([]any, 100), map[string]any{}
	for i := range history {
		history[i] = map[string]any{"display": strings.Repeat("Please mend the failing test. ", 1+i%4), "pastedContents": struct{}{}}
	}
	for i := range 3400 {
		projects[fmt.Sprint("/srv/project-", i)] = map[string]any{"history": history, "mcpServers": struct{}{}}
	}
	docs := map[string]any{"command": "node", "args": []string{filepath.Join(testkit.Root(), "testdata/servers/benign-docs/server.js")}}
	servers := map[string]any{}
	for i := range 5 {
		servers[fmt.Sprint("docs-", i)] = docs
	}
	data, err := json.MarshalIndent(map[string]any{"projects": projects, "mcpServers": servers}, "", "  ")
	return len(data), errors.Join(err, os.RemoveAll(home), fileio.Write(filepath.Join(home, ".claude.json"), data, 0o600))
}
