package scan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/base/fileio"
)

// maxStamped bounds the files of one stamp. With more, looking at them all takes about as long as a run.
const maxStamped = 200_000

// stamp returns a digest that changes when any file below the roots does, apart from the hidden ones.
func (o Options) stamp(roots, hidden []string) (string, error) {
	stateOf := stateOf
	if o.inWorkshop {
		stateOf = contentsOf // its files are copies, made for each scan
	}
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

// contentsOf returns a digest of a file, or where a link leads.
func contentsOf(path string) (string, error) {
	if info, err := os.Lstat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		leadsTo, _ := os.Readlink(path) // a pipe or a socket has nothing to read
		return fmt.Sprintf("%s %q", info.Mode().Type(), leadsTo), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
