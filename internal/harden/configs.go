package harden

import (
	"slices"

	"belljar/internal/agents"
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
