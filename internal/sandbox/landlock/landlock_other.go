//go:build !linux

package landlock

import "belljar/internal/sandbox"

// New says that the wall needs Linux.
func New() (sandbox.Wall, error) {
	return nil, &sandbox.UnavailableError{Wall: Name, Cause: "it needs Linux", Remedy: "use --sandbox container"}
}
