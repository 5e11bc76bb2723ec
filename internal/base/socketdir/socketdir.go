// Package socketdir makes temporary folders for Unix sockets, whose paths can hold only about a hundred bytes.
package socketdir

import "os"

// maxParent leaves room for the folder's name and the socket's.
const maxParent = 60

// Make is os.MkdirTemp in the temporary folder, or in /tmp if the path of that is too long.
func Make(prefix string) (string, error) {
	parent := os.TempDir()
	if len(parent) > maxParent {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, prefix)
}
