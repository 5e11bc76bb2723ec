//go:build !linux

package initcmd

// StartEarly does nothing: the builtin wall needs Linux.
func StartEarly() {}

// DropEarly does nothing either.
func DropEarly() {}
