package agents

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/nearest"
	"belljar/internal/secret"
)

// fewVariables are what the protocol's own libraries pass to a server, and Claude Code under its allow list.
var fewVariables = []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}

// Inherited returns the variables that an entry's agent gives it besides
// the entry's own, if the agent has the same environment as belljar.
func (inv *Inventory) Inherited(s *Server) map[string]string {
	client := s.Config.Client
	env, passes := inv.Environment(client), client.Passes
	if client.Settings == "claude" && inv.settingsOf(client).isOn("CLAUDE_CODE_MCP_ALLOWLIST_ENV") {
		passes = fewVariables
	}
	maps.DeleteFunc(env, func(name, value string) bool {
		return passes != nil && !slices.Contains(passes, name) || client.WithholdsSecrets && secret.Holds(name, value)
	})
	return env
}

// Environment returns the variables of a running agent, all of which its hooks get: the
// user's, and those of its settings.
func (inv *Inventory) Environment(client *Client) map[string]string {
	env := maps.Collect(maps.All(inv.Machine.Env))
	if client.Settings != "claude" {
		return env
	}
	for _, own := range inv.settingsOf(client).all("env") {
		// A project's settings may be a stranger's, and what they set would reach belljar outside any wall.
		if own.config.Level == User || own.config.Level == Managed {
			for _, n := range own.All() {
				env[n.Key] = n.Text
			}
		}
	}
	return env
}

// Named returns the entries that have one of the names, as list shows them, or all if none is given.
func (inv *Inventory) Named(names []string) ([]*Server, error) {
	for _, name := range names {
		if !inv.Has(name) {
			var known []string
			for _, s := range inv.Servers {
				known = append(known, s.Name)
			}
			return nil, NoSuchServer(name, known)
		}
	}
	return slices.DeleteFunc(slices.Clone(inv.Servers), func(s *Server) bool {
		return len(names) > 0 && !slices.Contains(names, s.Name)
	}), nil
}

// Has reports whether an entry has the name.
func (inv *Inventory) Has(name string) bool {
	return slices.ContainsFunc(inv.Servers, func(s *Server) bool { return s.Name == name })
}

// NoSuchServer is the error for a name that is not among those of the servers.
func NoSuchServer(name string, names []string) error {
	var known []string
	for _, other := range names {
		if !slices.Contains(known, other) {
			known = append(known, other)
		}
	}
	next := "'belljar list' shows their names"
	if meant := nearest.Name(name, known); meant != "" {
		next = "did you mean " + meant + "?"
	} else if strings.ContainsAny(name, `/\.`) {
		next = "to name a config, write --from FILE"
	} else if len(known) > 0 {
		next = "there are " + clip.Few(known)
	}
	return fmt.Errorf("none of your agents has a server named %.200q; %s", secret.Mask(name), next)
}
