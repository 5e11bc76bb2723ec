package listing

import (
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// Reach is what a local server can get at, in words.
type Reach struct {
	Files   string `json:"files"`
	Network string `json:"network"`
}

func reachOf(inv *agents.Inventory, i int, e *evidence.Entry) *Reach {
	if e.Transport != "stdio" || e.Setup == nil {
		return nil
	}
	switch e.ConfinedBy {
	case "belljar":
		return &Reach{"what its policy grants", "what its policy grants"}
	case "container":
		return containerReach(inv.Target(inv.Servers[i]))
	case "agent":
		return &Reach{"what the agent's sandbox allows", "what the agent's sandbox allows"}
	}
	return &Reach{"all of yours", "any host"}
}

func containerReach(t target.Target) *Reach {
	var folders []string
	for _, v := range t.Volumes() {
		if v.ReadOnly {
			v.Host += " (read-only)"
		}
		folders = append(folders, v.Host)
	}
	reach := &Reach{listOr(folders, "none"), "any host"}
	for pair := range slices.Chunk(t.EngineArgs, 2) {
		switch {
		case (pair[0] == "--network" || pair[0] == "--net") && pair[1] == "none":
			reach.Network = "none"
		case pair[0] == "--privileged" && pair[1] != "false":
			reach.Files = "the whole machine's, as it is privileged"
		}
	}
	return reach
}

func listOr(items []string, otherwise string) string {
	if len(items) == 0 {
		return otherwise
	}
	return strings.Join(items, ", ")
}
