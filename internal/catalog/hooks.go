package catalog

import (
	"path"
	"slices"
	"strings"
)

// IsGate reports whether a hook at this event decides if a tool call or a prompt goes ahead.
func IsGate(event string) bool {
	return slices.Contains(Words("hooks", "gates"), strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(event)))
}

// IsAgentsVariable reports whether some agent takes a variable for its own, as it does its key.
func IsAgentsVariable(name string) bool {
	return slices.ContainsFunc(Agents(), func(a Agent) bool {
		return a.Confined != nil && slices.ContainsFunc(a.Confined.Variables, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	})
}
