package view

import "belljar/internal/sandbox/lineage"

// Plan is all that init needs to stand in for namespaces.
type Plan struct {
	Mounts   []Mount
	Storage  string // the sandbox's throwaway folder on this machine
	Hostname string
	Mark     lineage.Mark
	Pass     uint64 // see filter.View
	Watched  []int  // the system calls that the supervisor is shown first
}
