package harden

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
)

// Naming is what a word on the command line stands for. A server's name in its config need not be that of its
// policy: "My Notes" has my-notes, and of two servers called files, one has files-2.
type Naming struct {
	name    string
	own     string       // the policy that has the word as its name or path; it need not exist
	ownUsed bool         // an entry starts under it
	entries []namedEntry // those that have the name
	names   []string     // of all entries
}

// namedEntry is a server, or a confined hook.
type namedEntry struct {
	policy string // empty if it is not confined
	config string
	harden string // the command that would confine it
	logged string // its name in the logs, where no policy gives one
}

// LookUp finds what a name stands for, in the named configs or else in all.
func LookUp(name string, from []string) (*Naming, error) {
	inventories, err := Inventories(from)
	if err != nil {
		return nil, err
	}
	n := &Naming{name: name, own: policy.Locate(name)}
	add := func(name string, e namedEntry) {
		n.names, n.ownUsed = append(n.names, name), n.ownUsed || e.policy == n.own
		if name == n.name {
			n.entries = append(n.entries, e)
		}
	}
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			t := inventory.Target(s)
			e := namedEntry{policy: policyOf(s, t), config: s.Config.Path, harden: ConfineCommand(s)}
			if t.Confined {
				e.logged = serverName(t)
			}
			add(s.Name, e)
		}
	}
	for _, h := range confinedHooks(inventories) {
		add(h.Name, namedEntry{policy: h.Policy, config: h.File})
	}
	return n, nil
}

// Policies returns those of the confined entries that have the name, and the policy of that name
// or path, unless that is one which no entry uses any more.
func (n *Naming) Policies() (paths []string, err error) {
	for _, e := range n.entries {
		if e.policy != "" && !slices.Contains(paths, e.policy) {
			paths = append(paths, e.policy)
		}
	}
	missing := !fileio.Exists(n.own) || fileio.IsDir(n.own)
	switch {
	case len(paths) == 0 && missing && len(n.entries) > 0:
		return nil, fmt.Errorf("%s has no policy; confine it with: %s", n.name, n.entries[0].harden)
	case len(paths) == 0 && missing && n.name != "" && !strings.ContainsAny(n.name, `/\.`):
		return nil, agents.NoSuchServer(n.name, n.names)
	case len(paths) == 0 || n.ownUsed && !slices.Contains(paths, n.own):
		paths = append(paths, n.own)
	}
	return paths, nil
}

// Policy returns the one policy that a command such as allow is to change, with notes on the
// entries of that name which the change will not reach.
func (n *Naming) Policy(command string) (path string, notes []string, err error) {
	paths, err := n.Policies()
	if err != nil {
		return "", nil, err
	}
	// A policy's own name goes first, since that is what a denial's remedy gives.
	if slices.Contains(paths, n.own) {
		path = n.own
	} else if len(paths) == 1 {
		path = paths[0]
	}
	for _, e := range n.entries {
		where := n.name + " in " + homedir.Short(e.config)
		if other := (policy.Policy{Path: e.policy}); e.policy != "" && e.policy != path {
			notes = append(notes, fmt.Sprintf("%s has a policy of its own; for that one: %s …", where, other.Command(command)))
		} else if e.policy == "" && len(paths) == 1 && path == n.own && !n.ownUsed {
			notes = append(notes, fmt.Sprintf("%s is not confined, so no policy holds for it until you run: %s", where, e.harden))
		}
	}
	switch path {
	case "":
		return "", nil, fmt.Errorf("several servers are called %s; name one policy:\n%s", n.name, strings.Join(notes, "\n"))
	case n.own:
		path = n.name
	}
	return path, notes, nil
}

// Logged returns the names under which the logs have it.
func (n *Naming) Logged() []string {
	names := []string{n.name}
	for _, e := range n.entries {
		var pol policy.Policy
		if file, err := policy.Open(e.policy); err == nil {
			pol = file.Policy
		}
		names = append(names, cmp.Or(pol.Name, e.logged, n.name))
	}
	return names
}

// WhyNotLogged says why the logs have nothing under the name, if that is a mistake of the user's, and is else "".
func (n *Naming) WhyNotLogged() string {
	confined := func(e namedEntry) bool { return e.policy != "" || e.logged != "" }
	switch {
	case n.ownUsed || slices.ContainsFunc(n.entries, confined) || len(n.names) == 0:
		return ""
	case len(n.entries) > 0:
		return n.name + " is not confined, so nothing of it is logged; confine it with: " + n.entries[0].harden
	}
	return agents.NoSuchServer(n.name, n.names).Error()
}
