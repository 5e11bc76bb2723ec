//go:build !linux

package container

import "errors"

// Serve fails: a workshop is a Linux container.
func Serve(map[string]Job) error { return errors.ErrUnsupported }
