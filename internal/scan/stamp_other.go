//go:build !unix

package scan

import "errors"

// stateOf fails, since no time of a file proves here that it is unchanged. A workshop has such times.
func stateOf(string) (string, error) { return "", errors.ErrUnsupported }
