package listing

import (
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/evidence"
	"belljar/internal/policy"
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
		return policyReach(e)
	case "container":
		return containerReach(inv.Target(inv.Servers[i]))
	case "agent":
		return &Reach{"what the agent's sandbox allows", "what the agent's sandbox allows"}
	}
	return &Reach{"all of yours", "any host"}
}

// policyReach reads what "belljar run" grants, by its policy and its flags.
func policyReach(e *evidence.Entry) *Reach {
	var p policy.Policy
	if e.Policy != "" {
		var err error
		if p, err = policy.Load(e.Policy); err != nil {
			return &Reach{"none, as it cannot start: " + err.Error(), "none"}
		}
	}
	lists := map[string]*policy.Grants{"--read": &p.Read, "--write": &p.Write, "--allow-host": &p.Hosts}
	for i, arg := range e.Args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(e.Args) {
			value = e.Args[i+1]
		}
		if arg == "--" {
			break
		} else if list := lists[flag]; list != nil {
			list.Add(value, "")
		}
	}
	folders := p.Write.Values()
	for _, folder := range p.Read.Values() {
		folders = append(folders, folder+readOnly)
	}
	hosts := p.Hosts.Values()
	if at := slices.Index(hosts, "*"); at >= 0 {
		hosts[at] = "any public host"
	}
	if strings.HasPrefix(e.Starts, "http") {
		hosts = []string{"its remote server"}
	}
	return &Reach{listOr(folders, "none"), listOr(hosts, "none")}
}

const readOnly = " (read-only)"

func containerReach(t target.Target) *Reach {
	var folders []string
	for _, v := range t.Volumes() {
		if v.ReadOnly {
			v.Host += readOnly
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
