package image

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/clip"
)

const (
	whiteout = ".wh."
	opaque   = ".wh..wh..opq"
	maxLinks = 40
)

// tree is an image's file system while its layers are applied. Every access goes
// through root, so nothing can reach outside it.
type tree struct {
	root  *os.Root
	bytes int64
	files int
	fresh map[string]bool // written by the current layer; whiteouts apply only to lower layers
}

// unpack applies the layers in order, checking each against its hash in the config, which the image's digest covers.
func unpack(img v1.Image, config *v1.ConfigFile, dir string) error {
	layers, err := img.Layers()
	if err != nil {
		return err
	}
	if len(layers) != len(config.RootFS.DiffIDs) {
		return errors.New("its config and its manifest list different layers")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	t := &tree{root: root}
	for i, layer := range layers {
		r, err := layer.Uncompressed()
		if err != nil {
			return err
		}
		sum := sha256.New()
		if err = t.apply(io.TeeReader(r, sum)); err == nil {
			_, err = io.Copy(sum, io.LimitReader(r, 1<<20))
		}
		r.Close()
		if err == nil && fmt.Sprintf("%x", sum.Sum(nil)) != config.RootFS.DiffIDs[i].Hex {
			err = errors.New("it does not match its digest")
		}
		if err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return nil
}

func (t *tree) apply(layer io.Reader) error {
	t.fresh = map[string]bool{}
	for entries := tar.NewReader(layer); ; {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if t.files++; t.files > limits.Files || h.Size > limits.Bytes-t.bytes {
			return fmt.Errorf("the image is over the limit of %s or %d files", bytesize.Format(limits.Bytes), limits.Files)
		}
		t.bytes += h.Size
		if err := t.add(h, entries); err != nil {
			return fmt.Errorf("%q: %w", clip.Head(h.Name, 100), err)
		}
	}
}

var errEscapes = errors.New("its path leaves the image; do not use this image")

// place returns where a name of a layer lies, with the links in its folder followed as they would be inside.
func (t *tree) place(name string) (string, error) {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(name) {
		return "", errEscapes
	}
	dir, escaped := Resolve(t.root, path.Dir(name))
	if escaped {
		return "", errEscapes
	}
	return path.Join(dir, path.Base(name)), nil
}

func (t *tree) add(h *tar.Header, content io.Reader) error {
	name, err := t.place(h.Name)
	if err != nil || name == "." {
		return err
	}
	dir, base := path.Dir(name), path.Base(name)
	if hidden, ok := strings.CutPrefix(base, whiteout); ok {
		return t.hide(dir, hidden, base == opaque)
	}
	if err := t.root.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for up := name; up != "."; up = path.Dir(up) {
		t.fresh[up] = true
	}
	if old, err := t.root.Lstat(name); err == nil && (h.Typeflag != tar.TypeDir || !old.IsDir()) {
		if err := t.root.RemoveAll(name); err != nil {
			return err
		}
	}
	// Owners and special bits are dropped, and devices left out.
	switch h.Typeflag {
	case tar.TypeDir:
		return t.root.MkdirAll(name, 0o755)
	case tar.TypeSymlink:
		return t.root.Symlink(h.Linkname, name)
	case tar.TypeLink:
		original, err := t.place(h.Linkname)
		if err != nil {
			return err
		}
		return t.root.Link(original, name)
	case tar.TypeReg:
		f, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|fs.FileMode(h.Mode)&0o111)
		if err != nil {
			return err
		}
		_, err = io.Copy(f, content)
		// Python trusts its compiled files only while their sources keep their times.
		return errors.Join(err, f.Close(), t.root.Chtimes(name, h.ModTime, h.ModTime))
	}
	return nil
}

// hide removes what lower layers put at a name in dir, or at all of its names.
func (t *tree) hide(dir, name string, all bool) error {
	names := []string{name}
	if all {
		entries, _ := fs.ReadDir(t.root.FS(), dir)
		names = nil
		for _, e := range entries {
			names = append(names, e.Name())
		}
	} else if name == "" || name == "." || name == ".." {
		return errEscapes
	}
	for _, name := range names {
		var err error
		if file := path.Join(dir, name); !t.fresh[file] {
			err = t.root.RemoveAll(file)
		} else if info, _ := t.root.Lstat(file); info != nil && info.IsDir() {
			err = t.hide(file, "", true) // this layer's folder may still hold files of lower ones
		}
		if err != nil {
			return err
		}
	}
	return nil
}
