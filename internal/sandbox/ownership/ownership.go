// Package ownership lets an unprivileged user use root's files where owners cannot
// be mapped: by a copy, or by a change of owner.
package ownership

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/bytesize"
)

// User is who root's sandboxes run as. The id lies in the range that distributions
// reserve and never give out, and is not "nobody", whom daemons share.
const User = 65533

// MaxCopied bounds what one sandbox copies into memory where owners cannot be mapped.
const MaxCopied = 1 << 30

// walk visits a file or a tree. Only root itself may be a link, and is followed.
func walk(root string, visit func(path, below string, info fs.FileInfo) error) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return visit(root, "", info)
	}
	return filepath.Walk(root+"/", func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return visit(path, strings.TrimPrefix(path, root), info)
	})
}

// Public reports whether every user can read all of it, and run what its owner can.
func Public(root string) bool {
	return walk(root, func(_, _ string, info fs.FileInfo) error {
		if need := info.Mode()&0o100>>6 | 0o004; info.Mode()&need != need {
			return fs.ErrPermission
		}
		return nil
	}) == nil
}

// Copy makes a copy that every user can read, and adds its size to total. What
// is already there, such as a mask, is left as it is.
func Copy(from, to string, total *int64) error {
	return walk(from, func(path, below string, info fs.FileInfo) error {
		target := to + below
		if *total += info.Size(); *total > MaxCopied {
			return fmt.Errorf("it is private, and larger than the %s that can be copied; make it readable (chmod -R a+rX), "+
				"or run belljar as an ordinary user", bytesize.Format(MaxCopied))
		}
		if old, err := os.Lstat(target); err == nil && len(below) > 1 {
			return skip(old)
		}
		switch {
		case info.IsDir():
			return errors.Join(os.MkdirAll(target, 0o755), os.Chmod(target, 0o755))
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(path)
			return errors.Join(err, os.Symlink(link, target))
		case info.Mode().IsRegular():
			return copyFile(path, target, info)
		}
		return nil
	})
}

func skip(info fs.FileInfo) error {
	if info.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	_, err = io.Copy(out, in)
	// Python trusts its compiled files only while the times match.
	return errors.Join(err, out.Chmod(mode), out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Chown gives a whole tree to the user and group of that id.
func Chown(root string, id int) error {
	return walk(root, func(path, _ string, _ fs.FileInfo) error { return os.Lchown(path, id, id) })
}
