package harden

import (
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
)

// hardenedFiles returns the configs that harden has changed, wherever they are, if they are still there.
func hardenedFiles() (files []string) {
	for _, dir := range backupDirs() {
		if h, err := readHistory(dir); err == nil && fileio.Exists(h.Name) {
			files = append(files, h.Name)
		}
	}
	return files
}

// hardenedServers returns the entries of those configs.
func hardenedServers() (servers []*agents.Server) {
	for _, file := range hardenedFiles() {
		if inventory, err := loadConfig(file); err == nil {
			servers = append(servers, inventory.Servers...)
		}
	}
	return servers
}

// Inventories reads the named configs or, with none named, those that are found and any other that harden has changed.
func Inventories(from []string) ([]*agents.Inventory, error) {
	found, err := agents.Load(agents.ThisMachine(), from)
	if err != nil {
		return nil, err
	}
	all, seen := []*agents.Inventory{found}, map[string]bool{}
	for _, c := range slices.Concat(found.Configs, found.Broken) {
		seen[realPath(c.Path)] = true
	}
	for _, file := range hardenedFiles() {
		if len(from) > 0 || seen[realPath(file)] {
			continue
		}
		seen[realPath(file)] = true
		other, err := loadConfig(file)
		if err != nil {
			other = &agents.Inventory{Machine: found.Machine, Broken: []*agents.Config{agents.ConfigAt(file)}}
			other.Broken[0].Err = err
		}
		all = append(all, other)
	}
	return all, nil
}

func loadConfig(file string) (*agents.Inventory, error) {
	return agents.Load(agents.ThisMachine(), []string{file})
}

// PolicyFor returns the policy that a user means by a name. A server whose entry has
// changed gets a policy with a new name, and the one that bears its own is then unused.
func PolicyFor(name string) string {
	inventories, _ := Inventories(nil)
	var used []string
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			if path := s.WrappedBy(); path != "" && policy.Locate(path) == policy.Locate(name) {
				return name
			} else if path != "" && s.Name == name && !slices.Contains(used, path) {
				used = append(used, path)
			}
		}
	}
	for _, h := range confinedHooks(inventories) {
		if h.Name == name && !slices.Contains(used, h.Policy) {
			used = append(used, h.Policy)
		}
	}
	if len(used) == 1 {
		return used[0]
	}
	return name
}
