package scan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"belljar/internal/base/fileio"
)

// maxStamped bounds the files of one stamp. With more, looking at them all takes about as long as a run.
const maxStamped = 200_000

// stamp returns a digest that changes when any file below the roots does, apart from the hidden ones.
func stamp(roots, hidden []string) (string, error) {
	sum, files := sha256.New(), 0
	visit := func(path string, entry fs.DirEntry, err error) error {
		if files++; files > maxStamped {
			return errors.New("too many files")
		} else if err != nil {
			return err
		}
		skipped := slices.Contains(hidden, path)
		switch {
		case entry.IsDir() && skipped:
			return filepath.SkipDir
		case entry.IsDir(): // its time would change with what is left out
			fmt.Fprintf(sum, "%q\n", path)
		case !skipped:
			state, err := stateOf(path)
			fmt.Fprintf(sum, "%q %s\n", path, state)
			return err
		}
		return nil
	}
	for _, root := range roots {
		if err := filepath.WalkDir(fileio.Real(root), visit); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
