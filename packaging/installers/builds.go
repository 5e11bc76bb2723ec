package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// build is one archive of a release.
type build struct {
	Archive, Sum      string
	Version, OS, Arch string
	files             map[string][]byte
}

// file is an entry of a package.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func (b build) program() string {
	if b.OS == "windows" {
		return "belljar.exe"
	}
	return "belljar"
}

// helper names the Linux build that the container wall runs. On Linux, that is the program itself.
func (b build) helper() string { return "belljar-linux-" + b.Arch }

var archiveName = regexp.MustCompile(
	`^belljar_(\d+\.\d+\.\d+(?:-[\w.-]+)?)_(linux|darwin|windows)_(amd64|arm64)\.(?:tar\.gz|zip)$`)

func readBuilds(dir string) (builds []build, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		m := archiveName.FindStringSubmatch(entry.Name())
		if m == nil {
			continue
		}
		b := build{Archive: m[0], Version: m[1], OS: m[2], Arch: m[3], files: map[string][]byte{}}
		if err := b.read(dir); err != nil {
			return nil, fmt.Errorf("%s: %w", b.Archive, err)
		}
		if builds = append(builds, b); b.Version != builds[0].Version {
			return nil, fmt.Errorf("%s holds the releases %s and %s; remove one", dir, builds[0].Version, b.Version)
		}
	}
	if len(builds) == 0 {
		return nil, fmt.Errorf("%s holds no archive of a release; run goreleaser first", dir)
	}
	return builds, nil
}

func (b *build) read(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, b.Archive))
	if err != nil {
		return err
	}
	b.Sum = fmt.Sprintf("%x", sha256.Sum256(data))
	unpack := b.readTar
	if strings.HasSuffix(b.Archive, ".zip") {
		unpack = b.readZip
	}
	if err := unpack(data); err != nil {
		return err
	}
	for _, name := range []string{b.program(), b.helper(), "LICENSE", "README.md"} {
		if len(b.files[name]) == 0 && (name != b.helper() || b.OS != "linux") {
			return fmt.Errorf("it lacks %s", name)
		}
	}
	return nil
}

func (b *build) readTar(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if b.files[header.Name], err = io.ReadAll(archive); err != nil {
			return err
		}
	}
}

func (b *build) readZip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	return fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			b.files[name], err = fs.ReadFile(archive, name)
		}
		return err
	})
}

func writeTar(path string, files []file) error {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data))})
		if _, failed := archive.Write(f.data); err != nil || failed != nil {
			return errors.Join(err, failed)
		}
	}
	return errors.Join(archive.Close(), zipped.Close(), os.WriteFile(path, out.Bytes(), 0o644))
}

func writeZip(path string, files []file) error {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate}
		header.SetMode(f.mode)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), os.WriteFile(path, out.Bytes(), 0o644))
}
