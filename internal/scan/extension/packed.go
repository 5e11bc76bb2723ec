package extension

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"

	"belljar/internal/evidence"
)

// The limits on what one extension's archives unpack to.
const (
	maxPackedBytes = 64 << 20
	maxPackedFiles = 5_000
	maxPackedDepth = 4
)

var errOverLimit = errors.New("over the limit")

func isZip(data []byte) bool  { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }
func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) }
func isBzip2(data []byte) bool {
	return len(data) > 10 && string(data[:3])+string(data[4:10]) == "BZh1AY&SY"
}
func isTar(data []byte) bool { return len(data) > 262 && string(data[257:262]) == "ustar" }

// isArchive goes by content, since a name is easily changed.
func isArchive(data []byte) bool { return isZip(data) || isGzip(data) || isBzip2(data) || isTar(data) }

// unpack returns the members of the archives among the files, and of the archives in those. It writes nothing
// to disk, and marks each archive that it could not finish.
func unpack(files []file) (members []file) {
	room := int64(maxPackedBytes)
	for depth := 0; len(files) > 0; depth++ {
		var found []file
		for i, archive := range files {
			if archive.form != evidence.FormBinary || !isArchive(archive.data) {
				continue
			}
			err := eachMember(archive, func(name string, r io.Reader) error {
				data, err := io.ReadAll(io.LimitReader(r, max(room, 0)+1))
				if room -= int64(len(data)); err != nil || room < 0 || len(members)+len(found) >= maxPackedFiles ||
					depth >= maxPackedDepth {
					return errOverLimit
				}
				name = path.Clean("/" + name)
				member := newFile(archive.name+"!"+name[1:], "", data)
				// Only programs are put in the sandbox. A command that wants the rest unpacks it.
				if member.unpinned = true; member.interpreter() != "" || member.isExecutable() {
					member.at = "/var/tmp/unpacked/" + unsafeInName().ReplaceAllString(member.name, "_")
				}
				found = append(found, member)
				return nil
			})
			if err != nil {
				files[i].sealed = true
			}
		}
		members = append(members, found...)
		files = members[len(members)-len(found):]
	}
	return members
}

func eachMember(archive file, visit func(name string, r io.Reader) error) error {
	r := bytes.NewReader(archive.data)
	inner := strings.TrimSuffix(path.Base(archive.name), path.Ext(archive.name))
	switch {
	case isZip(archive.data):
		return eachZipped(r, visit)
	case isBzip2(archive.data):
		return visit(inner, bzip2.NewReader(r))
	case isGzip(archive.data):
		plain, err := gzip.NewReader(r)
		if err != nil {
			return err
		}
		return visit(inner, plain)
	}
	for entries := tar.NewReader(r); ; {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && h.Typeflag == tar.TypeReg {
			err = visit(h.Name, entries)
		}
		if err != nil {
			return err
		}
	}
}

func eachZipped(r *bytes.Reader, visit func(name string, r io.Reader) error) error {
	entries, err := zip.NewReader(r, r.Size())
	if err != nil {
		return err
	}
	for _, entry := range entries.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		member, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(entry.Name, member), member.Close()); err != nil {
			return err
		}
	}
	return nil
}
