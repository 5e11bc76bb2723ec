//go:build !linux

package terminal

import "errors"

// Run is only ever called inside a sandbox, which is Linux.
func Run([]string) (int, error) { return 0, errors.ErrUnsupported }
