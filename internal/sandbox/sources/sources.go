// Package sources reads the files from which a sandbox's mounts come. Those
// are this machine's, unless a container engine keeps them.
package sources

import (
	"io/fs"
	"os"

	"belljar/internal/base/fileio"
)

// FS takes the paths of sandbox.Mount.Source.
type FS interface {
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Readlink(path string) (string, error)
	// Read and Real are those of package fileio.
	Read(path string, limit int64) ([]byte, error)
	Real(path string) string
}

// Local is this machine's files, as the calling thread sees them.
var Local FS = local{}

type local struct{}

func (local) Stat(path string) (fs.FileInfo, error)         { return os.Stat(path) }
func (local) Lstat(path string) (fs.FileInfo, error)        { return os.Lstat(path) }
func (local) ReadDir(path string) ([]fs.DirEntry, error)    { return os.ReadDir(path) }
func (local) Readlink(path string) (string, error)          { return os.Readlink(path) }
func (local) Read(path string, limit int64) ([]byte, error) { return fileio.Read(path, limit) }
func (local) Real(path string) string                       { return fileio.Real(path) }
