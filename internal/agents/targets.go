// Package agents finds, reads and rewrites the configs of coding agents.
package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tailscale/hujson"

	"belljar/internal/evidence"
	"belljar/internal/safe"
	"belljar/internal/target"
)

// Targets returns the servers of the named configs.
func Targets(from []string) ([]target.Target, error) {
	if len(from) == 0 {
		return nil, errors.New("name a target, or a config with --from")
	}
	dir, _ := os.Getwd()
	var targets []target.Target
	for _, file := range from {
		var config struct {
			MCPServers map[string]struct {
				Command, URL string
				Args         []string
				Env, Headers map[string]string
			}
		}
		text, err := safe.ReadText(file, 64<<20)
		if err == nil {
			text, err = hujson.Standardize(text)
		}
		if err == nil {
			err = json.Unmarshal(text, &config)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", file, err)
		}
		for _, name := range slices.Sorted(maps.Keys(config.MCPServers)) {
			s := config.MCPServers[name]
			t := target.FromCommand(append([]string{s.Command}, s.Args...), s.Env, dir)
			if s.URL != "" {
				t, err = target.Endpoint(s.URL)
				t.Headers, t.Err = s.Headers, err
			}
			t.Name, t.Entries = name, []evidence.Entry{{Name: name, File: file}}
			targets = append(targets, t)
		}
	}
	return targets, nil
}
