package view

import (
	"io/fs"
	"os"
)

// Remove deletes a sandbox's throwaway folder, whatever modes the command has left in it. The command must have ended.
func Remove(storage string) error {
	if os.RemoveAll(storage) == nil {
		return nil
	}
	if root, err := os.OpenRoot(storage); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	}
	return os.RemoveAll(storage)
}
