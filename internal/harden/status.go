package harden

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"belljar/internal/acquire"
	"belljar/internal/agents"
	"belljar/internal/approval/ceiling"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/ownpath"
	"belljar/internal/evidence"
	"belljar/internal/run/denial"
	"belljar/internal/target"
)

// registryTime is how long status waits to hear of newer releases.
const registryTime = 10 * time.Second

// State is how a server stands.
type State string

// The states. Where several hold, a server has the first.
const (
	Broken     State = "broken"
	Unreviewed State = "unreviewed"
	Withheld   State = "withheld"
	Denied     State = "denied"
	Outdated   State = "outdated"
	Unconfined State = "unconfined"
	Disabled   State = "disabled"
	Sound      State = "confined"
)

// Condition is one thing to say of a server.
type Condition struct {
	State     State  `json:"state"`
	Detail    string `json:"detail,omitempty"`
	Command   string `json:"command,omitempty"` // the user's next step
	Attention bool   `json:"attention"`
}

// ServerStatus is one entry of a config, or a config that cannot be read.
type ServerStatus struct {
	Name   string        `json:"name"`
	Kind   evidence.Kind `json:"kind,omitempty"` // hook, or empty for a server
	Agent  string        `json:"agent"`
	File   string        `json:"file"`
	Policy string        `json:"policy,omitempty"`
	Condition
	Also []Condition `json:"also,omitempty"` // the less urgent ones
}

// Status is how all servers stand.
type Status struct {
	Schema  int             `json:"schema"`
	Servers []*ServerStatus `json:"servers"`
	Notes   []string        `json:"notes,omitempty"` // what could not be checked
}

// NeedsAttention reports whether the user has something to do.
func (s *Status) NeedsAttention() bool {
	return slices.ContainsFunc(s.Servers, func(server *ServerStatus) bool { return server.Attention })
}

// NewStatus looks at the configs, the policies and the log and, unless offline, asks the registries. It
// starts no server. With names, it tells only of those.
func NewStatus(ctx context.Context, from, names []string, offline bool) (*Status, error) {
	inventories, err := Inventories(from)
	if err != nil {
		return nil, err
	}
	limit, err := ceiling.Load()
	if err != nil {
		return nil, err
	}
	belljar, _ := ownpath.Planned()
	status := &Status{Schema: 1, Servers: []*ServerStatus{}}
	log, _, err := denial.Read()
	if err != nil {
		status.Notes = append(status.Notes, "The log of denials cannot be read: "+err.Error())
	}
	var pinned []pinnedRelease
	for _, inventory := range inventories {
		p := &Plan{inventory: inventory, ceiling: limit, belljar: belljar}
		for _, s := range inventory.Servers {
			t := inventory.Target(s)
			server := &ServerStatus{Name: s.Name, Agent: s.Config.Client.Name, File: s.Config.Path, Policy: policyOf(s, t)}
			conditions, pol := p.conditions(s, t, log)
			server.Condition, server.Also = conditions[0], conditions[1:]
			if status.Servers = append(status.Servers, server); pol.Release != "" && t.Traits().Package && !offline {
				pinned = append(pinned, pinnedRelease{server, t, pol})
			}
		}
		status.Servers = append(status.Servers, p.hookStatuses(log)...)
		for _, c := range inventory.Broken {
			status.Servers = append(status.Servers, &ServerStatus{
				Name: "its config", Agent: c.Client.Name, File: c.Path,
				Condition: Condition{Broken, c.Err.Error(), editCommand(c.Path), true},
			})
		}
	}
	if err := status.keepOnly(names); err != nil {
		return nil, err
	}
	status.checkReleases(ctx, slices.DeleteFunc(pinned, func(p pinnedRelease) bool {
		return !slices.Contains(status.Servers, p.server)
	}))
	return status, nil
}

func (s *Status) keepOnly(names []string) error {
	var known []string
	for _, server := range s.Servers {
		known = append(known, server.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return agents.NoSuchServer(name, known)
		}
	}
	s.Servers = slices.DeleteFunc(s.Servers, func(server *ServerStatus) bool {
		return len(names) > 0 && !slices.Contains(names, server.Name)
	})
	return nil
}

// conditions returns at least one condition of an entry, the most urgent first, and its policy if that is sound.
func (p *Plan) conditions(s *agents.Server, t target.Target, log []denial.Entry) (all []Condition, pol policy.Policy) {
	// A remote server runs nothing here, and a plugin's or an administrator's is not the user's to change.
	needsConfining := !t.Traits().Remote && s.Config.Level != agents.Plugin && s.Config.Level != agents.Managed
	named := *s
	named.Config = new(*s.Config)
	named.Config.Named = true // the command will name it
	switch outcome, reason := triage(&named, t); {
	case s.Disabled:
		return []Condition{{State: Disabled}}, pol
	case outcome == Failed:
		return []Condition{{Broken, reason, editCommand(s.Config.Path), true}}, pol
	case outcome == Left:
		return []Condition{{State: Unconfined, Detail: reason}}, pol
	case outcome == Planned:
		if reason, _ := p.listConflict(s); reason != "" {
			return []Condition{{State: Unconfined, Detail: reason}}, pol
		} else if err := p.ceiling.CheckTarget(t, t.Dir); err != nil {
			return []Condition{{Unconfined, forbidden(err), editCommand(s.Config.Path), true}}, pol
		}
		return []Condition{{State: Unconfined, Command: ConfineCommand(s), Attention: needsConfining}}, pol
	}
	if f := p.diagnose(s, t); f != nil && f.unreviewed {
		return []Condition{{Unreviewed, f.what, f.command, true}}, pol
	} else if f != nil {
		return []Condition{{Broken, f.what, cmp.Or(f.command, ConfineCommand(s)), true}}, pol
	}
	if path := policyOf(s, t); path != "" {
		pol, _ = policy.Load(path)
	}
	if all = fromLog(log, cmp.Or(pol.Name, serverName(t)), pol); len(all) == 0 {
		all = []Condition{{State: Sound}}
		if tools := pol.Deny.Values(); len(tools) > 0 {
			all[0].Detail = "its policy withholds " + clip.Few(tools)
		}
	}
	return slices.Concat(all, heldSecrets(s, t, pol), unusedGrants(pol)), pol
}

// serverName is the name under which a server with no policy is logged.
func serverName(t target.Target) string {
	return target.FromCommand([]string{"sh", "-c", t.Label}, nil, t.Dir).Name
}

func editCommand(file string) string { return "${EDITOR:-vi} " + target.Join([]string{file}) }

type pinnedRelease struct {
	server *ServerStatus
	target target.Target
	policy policy.Policy
}

// checkReleases marks the servers for which the registry has another release than the pinned one.
func (s *Status) checkReleases(ctx context.Context, pinned []pinnedRelease) {
	ctx, cancel := context.WithTimeout(ctx, registryTime)
	defer cancel()
	newest := make([]string, len(pinned))
	var group errgroup.Group
	group.SetLimit(8)
	for i, p := range pinned {
		// As update does, so that it finds what is announced here.
		if p.target.Pinned() {
			p.target.Version = ""
		}
		group.Go(func() error {
			if plan, err := acquire.Locate(ctx, p.target,
				acquire.Options{Refresh: true, ForRun: true, Static: true}); err == nil {
				newest[i] = plan.Artifact.Version
			}
			return nil
		})
	}
	_ = group.Wait()
	var unknown []string
	for i, p := range pinned {
		detail := fmt.Sprintf("%s is pinned, and %s is out", p.policy.Release, newest[i])
		// A release that the user's own command names is their choice.
		outdated := Condition{Outdated, detail, p.policy.Command("update"), !p.target.Pinned()}
		switch {
		case newest[i] == "":
			unknown = append(unknown, p.server.Name)
		case newest[i] == p.policy.Release:
		case p.server.State == Sound:
			p.server.Condition = outdated
		default:
			p.server.Also = append(p.server.Also, outdated)
		}
	}
	if len(unknown) > 0 {
		s.Notes = append(s.Notes, "The registry did not say whether there is a newer release of "+clip.Few(unknown)+".")
	}
}
