package catalog

import (
	"strings"
	"sync"

	"belljar/internal/base/pathpattern"
)

// AgentFile is a file that an agent reads when it starts.
type AgentFile struct {
	pathpattern.Ending
	Agent *Agent
	Level string // a Config's; "startup" for one of Startup or Places, and "copy" for one of Copies
}

// AgentFiles returns the configs and start-up files of all agents, on all systems, as ends of paths.
func AgentFiles() []AgentFile { return agentFiles() }

var agentFiles = sync.OnceValue(func() (files []AgentFile) {
	for i := range Agents() {
		a := &Agents()[i]
		add := func(level string, patterns ...string) {
			for _, pattern := range expand(patterns) {
				if end := endOf(pattern); end != "" {
					files = append(files, AgentFile{pathpattern.NewEnding(end), a, level})
				}
			}
		}
		for _, c := range a.Configs {
			add(c.Level, c.Path)
		}
		add("startup", a.Startup...)
		for _, p := range a.Places {
			add("startup", a.loaded(p))
		}
		for _, name := range a.Copies {
			add("copy", "./"+name)
		}
	}
	return files
})

// endOf drops the start of a pattern, which differs between machines. Nothing is left of a bare variable.
func endOf(pattern string) string {
	start, rest, _ := strings.Cut(pattern, "/")
	if start == "XDG" {
		return ".config/" + rest
	}
	return rest
}

func expand(patterns []string) (all []string) {
	for _, pattern := range patterns {
		all = append(all, pathpattern.Expand(pattern)...)
	}
	return all
}
