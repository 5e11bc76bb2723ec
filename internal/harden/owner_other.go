//go:build !unix

package harden

import (
	"io/fs"
	"os"
)

// keepOwner does nothing: here a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
