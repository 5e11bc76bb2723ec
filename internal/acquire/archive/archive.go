// Package archive unpacks packages that cannot be trusted. It writes only plain
// files and folders, and only below the destination.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/clip"
)

// Limits bound what an archive may unpack to.
type Limits struct {
	Bytes int64
	Files int
}

// Default fits the largest real packages several times over.
var Default = Limits{Bytes: 1 << 30, Files: 100_000}

const maxDepth = 64

// Unpack writes a zip, tar or gzipped tar file into dir. It refuses one that is
// over the limits, and returns a caveat for entries that it left out.
func Unpack(file, dir string, limits Limits) (caveats []string, err error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	u := &unpacker{root: root, limits: limits}
	if err := u.unpack(f); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("cannot unpack %s: it is cut short, or is no archive; download it again", filepath.Base(file))
	} else if err != nil {
		return nil, fmt.Errorf("cannot unpack %s: %w", filepath.Base(file), err)
	}
	if u.skipped > 0 {
		caveats = []string{fmt.Sprintf("left out of the archive: %d entries that are links or special files, "+
			"or whose paths leave it (the first is %q)",
			u.skipped, clip.Head(u.firstSkipped, 100))}
	}
	return caveats, nil
}

// Top returns the one folder that holds all of an unpacked archive, or else dir.
func Top(dir string) string {
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 1 && entries[0].IsDir() {
		return filepath.Join(dir, entries[0].Name())
	}
	return dir
}

type unpacker struct {
	root   *os.Root
	limits Limits

	bytes        int64
	files        int
	skipped      int
	firstSkipped string
}

func (u *unpacker) unpack(f *os.File) error {
	var magic [2]byte
	if _, err := f.ReadAt(magic[:], 0); err != nil {
		return errors.New("it is empty")
	}
	switch {
	case string(magic[:]) == "PK":
		return u.zip(f)
	case bytes.Equal(magic[:], []byte{0x1f, 0x8b}):
		r, err := gzip.NewReader(f)
		if err != nil {
			return err
		}
		return u.tar(r)
	}
	return u.tar(f)
}

func (u *unpacker) tar(r io.Reader) error {
	entries := tar.NewReader(r)
	for {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		mode := h.FileInfo().Mode()
		switch h.Typeflag {
		case tar.TypeXGlobalHeader:
			mode = fs.ModeDir
		case tar.TypeLink:
			mode |= fs.ModeSymlink
		}
		if err := u.add(h.Name, mode, h.Size, func() (io.ReadCloser, error) {
			return io.NopCloser(entries), nil
		}); err != nil {
			return err
		}
	}
}

func (u *unpacker) zip(f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	entries, err := zip.NewReader(f, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for _, e := range entries.File {
		if err := u.add(e.Name, e.Mode(), int64(min(e.UncompressedSize64, 1<<62)), e.Open); err != nil {
			return err
		}
	}
	return nil
}

// add writes one entry. Both formats' readers fail on more data than size.
func (u *unpacker) add(name string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	if u.files++; u.files > u.limits.Files {
		return fmt.Errorf("it holds more than the limit of %d files", u.limits.Files)
	}
	if size > u.limits.Bytes-u.bytes {
		return fmt.Errorf("it unpacks to more than the limit of %s", bytesize.Format(u.limits.Bytes))
	}
	u.bytes += size
	if mode.IsDir() {
		return nil
	}
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !mode.IsRegular() || !filepath.IsLocal(clean) || strings.Count(clean, "/") > maxDepth {
		if u.skipped++; u.skipped == 1 {
			u.firstSkipped = name
		}
		return nil
	}
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()
	if err := u.root.MkdirAll(path.Dir(clean), 0o755); err != nil {
		return err
	}
	w, err := u.root.OpenFile(clean, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(err, w.Close())
}
