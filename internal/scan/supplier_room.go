package scan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

const (
	// placeholder is an empty file. The read-only folder in which it is laid becomes throwaway storage.
	placeholder = ".gitkeep"
	maxRooms    = 4 // for one restart
	maxCopied   = 16 << 20
)

var changesFile = []evidence.EventKind{evidence.EventWrite, evidence.EventRename, evidence.EventDelete}

// addRoom lets the server make the writes that failed in its read-only code, as for a log or a database.
// All of them go to throwaway storage. It reports whether there was such a write.
func (s *supplier) addRoom(events []evidence.Event) bool {
	if s.noRoom {
		return false
	}
	type write struct {
		path  string
		isNew bool
	}
	added, tried := 0, map[write]bool{} // each call may repeat a write, and a try can read a large file
	for _, e := range events {
		w := write{path.Clean(e.Path), e.Missing}
		if !slices.Contains(changesFile, e.Kind) || added == maxRooms || tried[w] || !isMounted(s.setup.plan, w.path) ||
			e.Kind == evidence.EventDelete && e.Missing {
			continue
		}
		tried[w] = true
		file, found := s.setup.roomFor(w.path, w.isNew)
		same := func(f evidence.File) bool { return f.Path == file.Path }
		if found && !slices.ContainsFunc(s.setup.throwaway, same) && !slices.ContainsFunc(s.setup.plan.Files, same) {
			s.setup.throwaway, added = append(s.setup.throwaway, file), added+1
		}
	}
	return added > 0
}

// roomFor returns a copy of a data file that is there, or a placeholder in the nearest folder above a new path.
// A path with a link on it gets nothing: the link could lead to a file that the sandbox does not show.
func (s *setup) roomFor(written string, isNew bool) (evidence.File, bool) {
	var mount sandbox.Mount
	for _, m := range s.plan.Mounts {
		if paths.Within(written, m.Target) && len(m.Target) >= len(mount.Target) {
			mount = m
		}
	}
	root := fileio.Real(mount.Source)
	if !fileio.Exists(root) { // the code lies in a container engine's volume
		return placeholderIn(path.Dir(written)), isNew
	}
	outside := func(inside string) string { return filepath.Join(root, strings.TrimPrefix(inside, mount.Target)) }
	existing := written
	for existing != mount.Target && !fileio.Exists(outside(existing)) {
		existing = path.Dir(existing)
	}
	source := outside(existing)
	switch {
	case mount.Mode != sandbox.ReadOnly || fileio.Real(source) != source:
		return evidence.File{}, false
	case existing != written:
		return placeholderIn(existing), takesOneMore(source)
	case existing == mount.Target || catalog.HasCodeName(written) || !takesOneMore(filepath.Dir(source)):
		return evidence.File{}, false
	}
	mode, public := publicMode(source, root)
	if !public {
		return evidence.File{}, false
	}
	data, err := fileio.Read(source, maxCopied)
	return evidence.File{Path: written, Mode: mode | 0o600, Data: data}, err == nil
}

func takesOneMore(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) <= sandbox.MaxEntries
}

// publicMode returns the mode of a file below root if every user may read it. belljar may have more rights than
// the server, and a copy must not lend them.
func publicMode(file, root string) (fs.FileMode, bool) {
	for dir := filepath.Dir(file); len(dir) > len(root); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return 0, false
		}
	}
	info, err := os.Stat(file)
	if err != nil {
		return 0, false
	}
	return info.Mode().Perm(), info.Mode()&0o004 != 0
}

func placeholderIn(dir string) evidence.File {
	return evidence.File{Path: path.Join(dir, placeholder), Mode: 0o644}
}

// describeThrowaways words them for the report.
func describeThrowaways(files []evidence.File) (phrases []string) {
	for _, f := range files {
		phrase := "a throwaway " + path.Base(f.Path) + " beside its code"
		if path.Base(f.Path) == placeholder {
			phrase = "throwaway room beside its code"
		}
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
