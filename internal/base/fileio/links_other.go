//go:build !linux

package fileio

// linkFree cannot tell on this system.
func linkFree(string) (free, missing bool) { return false, false }
