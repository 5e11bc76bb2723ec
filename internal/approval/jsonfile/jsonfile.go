// Package jsonfile reads and writes the versioned JSON files that people review
// and commit: the lock file and the accept file.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/plainjson"
)

// ErrNewer means that a file is in a later version of its format.
var ErrNewer = errors.New("newer than this belljar")

// Format is one kind of file.
type Format struct {
	Name    string // "lock file"
	Version int    // the newest that this belljar knows
	Limit   int64  // bytes
	Remedy  string // what to do about a damaged one
}

// Read decodes the file into value, whose type must have a "version" field. It
// refuses a field that it does not know, which a rewrite would lose.
func (f Format) Read(path string, value any) error {
	data, err := fileio.ReadText(path, f.Limit)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	err = json.Unmarshal(data, &head)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return f.Damaged(path, "it is empty")
	case bytes.Contains(data, []byte("\n<<<<<<< ")):
		return f.Damaged(path, "it holds a merge conflict")
	case err != nil:
		return f.Damaged(path, describe(err, data))
	case head.Version > f.Version:
		return fmt.Errorf("%s is a version %d %s, %w, which knows only version %d; upgrade belljar", path, head.Version,
			f.Name, ErrNewer, f.Version)
	case head.Version < 1:
		return f.Damaged(path, `it has no "version"`)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(value); err != nil {
		return f.Damaged(path, describe(err, data))
	}
	return nil
}

// Damaged is the error for a file that cannot be trusted.
func (f Format) Damaged(path, why string) error {
	return fmt.Errorf("%s is damaged, or is no %s: %s. It was left as it is; %s", path, f.Name, why, f.Remedy)
}

func describe(err error, data []byte) string {
	line := func(offset int64) int {
		return 1 + bytes.Count(data[:min(max(offset-1, 0), int64(len(data)))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("line %d: unexpected %s in %q", line(mismatch.Offset), mismatch.Value, mismatch.Field)
	}
	return err.Error()
}

// Write replaces the file in one step, one value to a line, with invisible
// characters spelled out so that a reviewer sees them. An existing file keeps
// its permissions, and a link to one stays a link.
func (f Format) Write(path string, value any, perm fs.FileMode) error {
	return f.write(path, value, perm, fileio.Write)
}

// WriteCache is Write for a file that a crash may leave empty.
func (f Format) WriteCache(path string, value any, perm fs.FileMode) error {
	return f.write(path, value, perm, fileio.WriteCache)
}

func (f Format) write(path string, value any, perm fs.FileMode, save func(string, []byte, fs.FileMode) error) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	if int64(len(data)) > f.Limit {
		return fmt.Errorf("%s would be larger than the limit of %s for a %s", path, bytesize.Format(f.Limit), f.Name)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	return save(path, data, perm)
}

// Holds reports whether the file is just what Write would make of value.
func (f Format) Holds(path string, value any) bool {
	stored, err := fileio.Read(path, f.Limit)
	if err != nil {
		return false
	}
	data, err := encode(value)
	return err == nil && bytes.Equal(stored, data)
}

func encode(value any) ([]byte, error) {
	data, err := plainjson.Indented(value)
	return escape.JSON(data), err
}
