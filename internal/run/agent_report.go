package run

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
)

// reportCode says which files of the project the agent cannot change, since servers or hooks run them.
func (s *session) reportCode(v *view) {
	a, configs := s.Agent, s.agentConfigs()
	var files, patterns []string
	for _, path := range a.limits.Code {
		switch {
		case v.grantFor(path) == nil || v.grantsByName(path) || paths.Within(path, configs...):
		case fileio.Exists(path):
			files = append(files, homedir.Short(path))
		case strings.Contains(filepath.Base(path), "*"):
			patterns = append(patterns, homedir.Short(path))
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(a.limits.Names))) {
		patterns = append(patterns, name+" in any folder")
	}
	if len(files) > 0 {
		s.sayText(fmt.Sprintf("servers or hooks run %s, so %s cannot change that unless you add --write PATH",
			clip.Few(files), a.client.Name))
	}
	if len(patterns) > 0 {
		s.sayText(fmt.Sprintf("servers or hooks could load %s, so %s cannot make or change such a file unless you add --write PATH",
			strings.Join(patterns, ", "), a.client.Name))
	}
}

// reportEntries says which of the agent's servers do not get a sandbox of their own.
func (a *Agent) reportEntries(s *session) {
	var inside []string
	for _, server := range a.inventory.Servers {
		if a.reads(server.Config) && a.isHere(server) && !server.Disabled && server.Err == nil && server.WrappedBy() == "" {
			inside = append(inside, server.Name)
		}
	}
	if len(inside) > 0 {
		s.sayText(fmt.Sprintf("not hardened, and so with only what %s has, which can read their tokens: %s; next: belljar harden",
			a.client.Name, clip.Few(inside)))
	}
	for _, e := range a.entries {
		if e.offered && e.refusal != nil {
			s.sayText(fmt.Sprintf("an entry of %s will not start: %v", homedir.Short(e.config.Path), e.refusal))
		}
	}
}
