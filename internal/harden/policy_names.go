package harden

import (
	"fmt"
	"slices"

	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
)

// policiesNamed returns the policies that a name stands for: those of the confined entries
// that have it, and the policy of that name or path, unless that is one which no entry uses any more.
func policiesNamed(name string, from []string) (paths []string, err error) {
	inventories, err := Inventories(from)
	if err != nil {
		return nil, err
	}
	own, used, unconfined := policy.Locate(name), false, ""
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			path := policyOf(s, inventory.Target(s))
			if used = used || path == own; s.Name == name && path == "" {
				unconfined = hardenCommand(s)
			} else if s.Name == name && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	for _, h := range confinedHooks(inventories) {
		if used = used || h.Policy == own; h.Name == name && !slices.Contains(paths, h.Policy) {
			paths = append(paths, h.Policy)
		}
	}
	switch {
	case len(paths) == 0 && unconfined != "" && (!fileio.Exists(own) || fileio.IsDir(own)):
		return nil, fmt.Errorf("%s has no policy, so nothing of it is pinned; confine it with: %s", name, unconfined)
	case len(paths) == 0 || used && !slices.Contains(paths, own):
		paths = append(paths, own)
	}
	return paths, nil
}

// PolicyFor returns the one policy that a user means by a name. A server whose entry has
// changed gets a policy with a new name, and the one that bears its own is then unused.
func PolicyFor(name string) string {
	if paths, _ := policiesNamed(name, nil); len(paths) == 1 && paths[0] != policy.Locate(name) {
		return paths[0]
	}
	return name
}
