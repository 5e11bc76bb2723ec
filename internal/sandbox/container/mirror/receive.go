package mirror

import (
	"archive/tar"
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// recordFile holds what a seeded folder was last sent.
const recordFile = ".received.json"

// Destination is a folder that receives.
type Destination struct {
	Dir string
	// Seeded says that the folder has a life of its own. It then gets only what has changed at the sender
	// since last time, and loses nothing. Otherwise it becomes an exact copy.
	Seeded bool
}

// Receive is the other end of Send. Only one may run for a folder at a time.
func (d Destination) Receive(conn io.ReadWriter) error {
	in, out := bufio.NewReaderSize(conn, 64<<10), json.NewEncoder(conn)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return err
	}
	var last reply
	if err = d.receive(line, in, out); err != nil {
		last.Error = err.Error()
	}
	return cmp.Or(out.Encode(last), err)
}

func (d Destination) receive(list []byte, in io.Reader, out *json.Encoder) error {
	var entries []entry
	if err := json.Unmarshal(list, &entries); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	has, err := d.prepare(root, entries)
	var asked reply
	for i, e := range entries {
		switch {
		case err != nil || has[e]:
		case e.Mode.IsDir():
			err = cmp.Or(root.MkdirAll(e.Path, 0o755), root.Chmod(e.Path, e.Mode.Perm()))
		case e.Link != "":
			err = cmp.Or(root.RemoveAll(e.Path), root.Symlink(e.Link, e.Path))
		default:
			asked.Wanted = append(asked.Wanted, i)
		}
	}
	if err != nil {
		return err
	}
	if err := out.Encode(asked); err != nil {
		return err
	}
	// After a failure the rest is still read, or the sender would never get to hear of it.
	archive := tar.NewReader(in)
	for _, i := range asked.Wanted {
		if _, broken := archive.Next(); broken != nil {
			return broken
		} else if err == nil {
			err = writeFile(root, entries[i], archive)
		}
	}
	if _, end := archive.Next(); !errors.Is(end, io.EOF) {
		return cmp.Or(end, errors.New("more files were sent than were asked for"))
	}
	if err == nil && d.Seeded {
		err = root.WriteFile(recordFile, list, 0o600)
	}
	return err
}

// prepare returns the entries that need not be sent. From an exact copy it removes all others.
func (d Destination) prepare(root *os.Root, entries []entry) (has map[entry]bool, err error) {
	has = map[entry]bool{}
	if d.Seeded {
		record, _ := root.ReadFile(recordFile)
		entries = nil
		_ = json.Unmarshal(record, &entries)
	}
	listed := map[entry]bool{}
	for _, e := range entries {
		listed[e] = true
	}
	if d.Seeded {
		return listed, nil
	}
	return has, fs.WalkDir(root.FS(), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		link := ""
		if found.Type() == fs.ModeSymlink {
			link, _ = root.Readlink(name)
		}
		if e := describe(name, info, link); listed[e] {
			has[e] = true
			return nil
		}
		if err := root.RemoveAll(name); err != nil || !found.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

// writeFile sets the time last, so that a file which was cut short is sent again.
func writeFile(root *os.Root, e entry, contents io.Reader) error {
	_ = root.RemoveAll(e.Path)
	f, err := root.OpenFile(e.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, contents)
	if err = errors.Join(err, f.Chmod(e.Mode.Perm()), f.Close()); err != nil {
		return err
	}
	return root.Chtimes(e.Path, time.Time{}, time.Unix(0, e.Time))
}
