// Package mirror copies a folder over a connection, sending only what the other end lacks.
package mirror

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/hostpath"
)

// These bound one folder.
const (
	maxEntries = 300_000
	maxBytes   = 4 << 30
)

// entry is a file, folder or link. Equal entries are taken to have equal contents.
type entry struct {
	Path       string
	Mode       fs.FileMode
	Size, Time int64  `json:",omitempty"`
	Link       string `json:",omitempty"`
}

func describe(name string, info fs.FileInfo, link string) entry {
	e := entry{Path: name, Mode: info.Mode() & (fs.ModeType | fs.ModePerm)}
	if info.Mode().IsRegular() {
		e.Size, e.Time = info.Size(), info.ModTime().UnixNano()
	} else if link != "" {
		e.Mode, e.Link = fs.ModeSymlink, link
	}
	return e
}

// Source is a folder to send.
type Source struct {
	Dir    string
	Skip   func(path string, entry fs.DirEntry) bool // may be nil
	Public bool                                      // every user is to read the copy
}

// list leaves out what cannot be read, and all but files, folders and links. It follows no link.
func (s Source) list() (entries []entry, err error) {
	var size int64
	err = filepath.WalkDir(s.Dir, func(path string, d fs.DirEntry, err error) error {
		if path == s.Dir {
			return err
		}
		if err != nil || s.Skip != nil && s.Skip(path, d) {
			if d != nil && d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := d.Info()
		link := ""
		if d.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction of Windows is irregular
			link, _ = os.Readlink(path)
		}
		if err != nil || link == "" && !d.IsDir() && !d.Type().IsRegular() {
			return nil
		}
		name, _ := filepath.Rel(s.Dir, path)
		e := describe(filepath.ToSlash(name), info, hostpath.Here.Inside(link))
		// Windows does not say which files are programs.
		if runs := d.IsDir() || e.Mode&0o100 != 0 || hostpath.Here.Windows; s.Public && link == "" {
			if e.Mode = e.Mode.Type() | 0o644; runs {
				e.Mode |= 0o111
			}
		}
		if entries, size = append(entries, e), size+e.Size; len(entries) > maxEntries || size > maxBytes {
			return fmt.Errorf("it holds more than the limit of %d files or %s; move the server to a folder of its own",
				maxEntries, bytesize.Format(maxBytes))
		}
		return nil
	})
	return entries, err
}

// reply is what the receiver says: first what it wants, and then that it is done.
type reply struct {
	Wanted []int
	Error  string
}

// Send returns once the other end's Receive has all that it lacked.
func (s Source) Send(conn io.ReadWriter) error {
	entries, err := s.list()
	if err != nil {
		return err
	}
	replies, out := json.NewDecoder(conn), bufio.NewWriterSize(conn, 64<<10)
	await := func() (r reply, err error) {
		if err = out.Flush(); err == nil {
			err = replies.Decode(&r)
		}
		if r.Error != "" {
			err = fmt.Errorf("in the engine: %s", r.Error)
		}
		return r, err
	}
	if err := json.NewEncoder(out).Encode(entries); err != nil {
		return err
	}
	asked, err := await()
	if err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	for _, i := range asked.Wanted {
		if i < 0 || i >= len(entries) {
			return fmt.Errorf("the engine asked for file %d of %d", i, len(entries))
		}
		if err := s.sendFile(archive, entries[i]); err != nil {
			return err
		}
	}
	if err = archive.Close(); err == nil {
		_, err = await()
	}
	return err
}

func (s Source) sendFile(archive *tar.Writer, e entry) error {
	if err := archive.WriteHeader(&tar.Header{Name: e.Path, Size: e.Size, ModTime: time.Unix(0, 0)}); err != nil ||
		e.Size == 0 {
		return err
	}
	// A link that has taken a folder's place since the list must not lead to other files.
	f, err := os.OpenInRoot(s.Dir, filepath.FromSlash(e.Path))
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := io.CopyN(archive, f, e.Size); err != nil {
		return fmt.Errorf("%s changed while it was copied (%w); try again", f.Name(), err)
	}
	return nil
}
