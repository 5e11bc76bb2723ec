package container

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"belljar/internal/base/hostpath"
	"belljar/internal/sandbox/sources"
)

// sourcePrefix marks a mount's source as a path of the workshop.
const sourcePrefix = "/.workshop"

// Source returns the sandbox.Mount.Source that stands for a path of a workshop.
func Source(inside string) string { return filepath.FromSlash(sourcePrefix + inside) }

func inWorkshop(source string) (string, bool) {
	inside, ok := strings.CutPrefix(filepath.ToSlash(source), sourcePrefix+"/")
	return "/" + inside, ok
}

// question asks about one path: Of names a method of sources.FS.
type question struct {
	Of, Path string
	Limit    int64
}

type facts struct {
	Infos []fileInfo
	Text  string
	Data  []byte
}

// fileInfo is as much of a file as a layout needs.
type fileInfo struct {
	Base string
	Bits fs.FileMode
}

func (f fileInfo) Name() string      { return f.Base }
func (f fileInfo) Mode() fs.FileMode { return f.Bits }
func (f fileInfo) IsDir() bool       { return f.Bits.IsDir() }
func (fileInfo) Size() int64         { return 0 }
func (fileInfo) ModTime() time.Time  { return time.Time{} }
func (fileInfo) Sys() any            { return nil }

// look answers a question from the files of the process that it runs in.
func look(_ context.Context, q question) (f facts, err error) {
	var info fs.FileInfo
	switch files := sources.Local; q.Of {
	case "Stat":
		info, err = files.Stat(q.Path)
	case "Lstat":
		info, err = files.Lstat(q.Path)
	case "Readlink":
		f.Text, err = files.Readlink(q.Path)
	case "Real":
		f.Text = files.Real(q.Path)
	case "Read":
		f.Data, err = files.Read(q.Path, q.Limit)
	case "ReadDir":
		var entries []fs.DirEntry
		entries, err = files.ReadDir(q.Path)
		for _, entry := range entries {
			f.Infos = append(f.Infos, fileInfo{entry.Name(), entry.Type()})
		}
	}
	if info != nil {
		f.Infos = []fileInfo{{info.Name(), info.Mode()}}
	}
	return f, err
}

// Sources returns the workshop's files, by the paths that Source gives, together with this machine's.
func (w *Workshop) Sources() sources.FS { return bothSides{w} }

type bothSides struct{ w *Workshop }

func (b bothSides) look(of, source string, limit int64) (f facts, err error) {
	inside, ok := inWorkshop(source)
	if !ok {
		return look(context.Background(), question{of, source, limit})
	}
	if err = b.w.Call(jobLook, question{of, path.Clean(inside), limit}, &f); of == "Real" && err == nil {
		f.Text = Source(f.Text)
	}
	return f, err
}

func first(f facts, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return f.Infos[0], nil
}

func (b bothSides) Stat(source string) (fs.FileInfo, error) { return first(b.look("Stat", source, 0)) }
func (b bothSides) Lstat(source string) (fs.FileInfo, error) {
	return first(b.look("Lstat", source, 0))
}

func (b bothSides) ReadDir(source string) (entries []fs.DirEntry, err error) {
	f, err := b.look("ReadDir", source, 0)
	for _, info := range f.Infos {
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	return entries, err
}

func (b bothSides) Readlink(source string) (string, error) {
	f, err := b.look("Readlink", source, 0)
	return hostpath.Here.Inside(f.Text), err
}

func (b bothSides) Read(source string, limit int64) ([]byte, error) {
	f, err := b.look("Read", source, limit)
	return f.Data, err
}

func (b bothSides) Real(source string) string {
	if f, err := b.look("Real", source, 0); err == nil {
		return f.Text
	}
	return source
}
