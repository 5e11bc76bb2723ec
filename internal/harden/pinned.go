package harden

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/pinning"
	"belljar/internal/approval/policy"
	"belljar/internal/evidence"
	"belljar/internal/run"
	"belljar/internal/target"
)

// Pinned is a confined server, with the pin that its policy names.
type Pinned struct {
	Target target.Target // at the pinned release, which is the one that runs
	Policy policy.Policy
	lock   *pinning.Lock
}

// PinnedServers returns the confined servers that have a pin, each once. With names, it returns only those.
func PinnedServers(from, names, passed []string) (all []Pinned, err error) {
	inventories, err := Inventories(from)
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	add := func(name string, t target.Target, path string) error {
		if path == "" || len(names) > 0 && !slices.Contains(names, name) {
			return nil
		}
		found[name] = true
		if slices.ContainsFunc(all, func(other Pinned) bool { return other.Policy.Path == path }) {
			return nil
		}
		pinned, err := openPinned(t, path)
		if err != nil {
			return fmt.Errorf("%s cannot be checked: %w\n'belljar status' says how to repair it", name, err)
		} else if pinned.lock != nil {
			all = append(all, pinned)
		}
		return nil
	}
	for _, inventory := range inventories {
		p := &Plan{inventory: inventory, belljar: "belljar", opts: Options{Passed: passed}}
		for _, s := range inventory.Servers {
			if !s.Disabled {
				t := p.asPinned(s)
				err = cmp.Or(err, add(s.Name, t, policyOf(s, t)))
			}
		}
	}
	for _, h := range confinedHooks(inventories) {
		if !h.Disabled {
			err = cmp.Or(err, add(h.Name, h.target, h.Policy))
		}
	}
	if err != nil || slices.ContainsFunc(names, func(name string) bool { return !found[name] }) {
		return nil, err
	}
	return all, nil
}

// PinnedBy returns the servers of a lock file that belongs to policies, and none for one that `pin` wrote.
func PinnedBy(lockPath string, from, passed []string) (all []Pinned, err error) {
	pins, err := lock.Load(lockPath)
	if err != nil || slices.ContainsFunc(pins.Servers, func(p lock.Pin) bool { return p.Start.Known() }) {
		return nil, nil //nolint:nilerr // reading it as an ordinary lock file reports the error
	}
	inventories, err := Inventories(from)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(absolute(lockPath))
	beside, _ := fs.Glob(os.DirFS(dir), "*.toml")
	for _, name := range beside {
		pol, err := policy.Load(filepath.Join(dir, name))
		if err != nil || pol.Lock == "" || realPath(pol.LockPath()) != realPath(lockPath) {
			continue
		}
		t, err := serverOf(&pol, entriesUnder(pol.Path, inventories, passed...))
		if err != nil {
			return nil, err
		}
		if t.Name = cmp.Or(pol.Name, t.Name); t.Traits().Package && pol.Release != "" {
			t.Version = pol.Release
		}
		pinned, err := openPinned(t, pol.Path)
		if err != nil {
			return nil, err
		}
		all = append(all, pinned)
	}
	return all, nil
}

// pinningPolicies returns the policies of the enabled entries, but for those that pin nothing.
func pinningPolicies(inventories []*agents.Inventory) (paths []string) {
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			if path := policyOf(s, inventory.Target(s)); path != "" && !s.Disabled {
				if pol, err := policy.Load(path); err != nil || pol.Digest != "" || pol.Lock != "" {
					paths = append(paths, path)
				}
			}
		}
	}
	for _, h := range confinedHooks(inventories) {
		if !h.Disabled {
			paths = append(paths, h.Policy)
		}
	}
	return paths
}

func openPinned(t target.Target, path string) (p Pinned, err error) {
	if p.Policy, err = policy.Load(path); err != nil || p.Policy.Lock == "" {
		return p, err
	}
	if p.lock, err = pinning.OpenLock(p.Policy.LockPath()); err != nil {
		return p, err
	}
	if pin := run.MatchPin(p.lock.File, filepath.Dir(p.lock.Path), p.Policy.Name, t); pin != nil {
		p.lock.Servers = []lock.Pin{*pin}
	}
	p.Target = t
	return p, nil
}

// UpdateCommand returns the line that reviews its drift. A hook goes by the name that list shows.
func (p Pinned) UpdateCommand() string {
	if p.Target.Trigger != nil {
		return target.Join([]string{"belljar", "update", p.Target.Name})
	}
	return p.Policy.Command("update")
}

// Verify compares the server's scan with its pin, and reports whether anything could be compared.
func (p Pinned) Verify(ev *evidence.Evidence, parts []lock.Part) bool {
	// Its entry has been rewritten since it was pinned, so it is matched by its policy, and not by its command.
	named := ev.Named
	ev.Named = true
	_, unchecked := p.lock.Verify([]*evidence.Evidence{ev}, pinning.Selection{}, parts)
	ev.Named = named
	return len(unchecked) == 0
}
