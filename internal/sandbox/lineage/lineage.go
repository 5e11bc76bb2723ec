// Package lineage tells a sandbox's processes from all others, where they have no namespace of their own.
//
// Each carries a random number as its limit on file locks. The kernel has not used that limit since
// Linux 2.4, every child inherits it, and the sandbox's filter refuses to change it.
package lineage

// Mark is the number that one sandbox's processes carry.
type Mark uint64
