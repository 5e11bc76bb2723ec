//go:build !unix

package scan

// stateOf reads the file, since none of its times proves here that it is unchanged.
func stateOf(path string) (string, error) { return contentsOf(path) }
