package listing

import (
	"slices"
	"strings"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/evidence"
)

// Reach is what a local server can get at, in words.
type Reach struct {
	Files   string `json:"files"`
	Network string `json:"network"`

	withheld []string // the secrets for which it gets a placeholder
}

func reachOf(e *evidence.Entry) *Reach {
	if e.Transport != "stdio" || e.Setup.Idle || e.Disabled {
		return nil
	}
	switch e.ConfinedBy {
	case "belljar":
		return policyReach(e)
	case "container":
		return containerReach(e.Setup.Container)
	case "agent":
		return &Reach{Files: "what the agent's sandbox allows", Network: "what the agent's sandbox allows"}
	}
	return &Reach{Files: "all of yours", Network: "any host"}
}

// policyReach reads what "belljar run" grants, by its policy and its flags.
func policyReach(e *evidence.Entry) *Reach {
	var p policy.Policy
	if e.Policy != "" {
		var err error
		if p, err = policy.Load(e.Policy); err != nil {
			return &Reach{Files: "none, as it cannot start: " + err.Error(), Network: "none"}
		}
	}
	keys := map[string]string{
		"--read": "read", "--write": "write", "--save": "save", "--allow-host": "hosts",
		"--hosts-by-call": "hosts_by_call", "--allow-request": "requests", "--secret": "secrets", "--hold": "held",
	}
	for i, arg := range e.Args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(e.Args) {
			value = e.Args[i+1]
		}
		if arg == "--" {
			break
		} else if key := keys[flag]; key != "" {
			for _, grant := range append(policy.Implied(key, value), [2]string{key, value}) {
				p.List(grant[0]).Add(grant[1], "")
			}
		}
	}
	write, read := p.Write.Values(), p.Read.Values()
	for _, folder := range p.Save.Values() {
		write = append(write, folder+" (only files that it creates)")
	}
	if c := e.Setup.Container; c != nil {
		write, read = append(write, c.Write...), append(read, c.Read...)
	}
	hosts := p.Hosts.Values()
	if at := slices.Index(hosts, "*"); at >= 0 {
		hosts[at] = "any public host"
	} else if tools := p.ByCall.Values(); len(tools) > 0 {
		hosts = append(hosts, "any public host that is named in a call of "+clip.Few(tools))
	}
	if strings.HasPrefix(e.Starts, "http") {
		hosts = []string{"its remote server"}
	}
	return &Reach{folders(write, read), listOr(hosts, "none"), p.Withheld()}
}

func containerReach(c *evidence.Container) *Reach {
	reach := &Reach{Files: folders(c.Write, c.Read), Network: "any host"}
	if c.Offline {
		reach.Network = "none"
	}
	if c.Privileged {
		reach.Files = "the whole machine's, as it is privileged"
	}
	return reach
}

func folders(write, read []string) string {
	for _, folder := range read {
		write = append(slices.Clip(write), folder+" (read-only)")
	}
	return listOr(write, "none")
}

func listOr(items []string, otherwise string) string {
	if len(items) == 0 {
		return otherwise
	}
	return strings.Join(items, ", ")
}
