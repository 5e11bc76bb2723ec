package image

import (
	"archive/tar"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// layer builds one from entries such as "a/b=text", "a/", "link->to" and "hard=>to".
func layer(entries ...string) *bytes.Buffer {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, entry := range entries {
		h, body := &tar.Header{Name: entry, Typeflag: tar.TypeDir}, ""
		if name, to, ok := strings.Cut(entry, "->"); ok {
			h = &tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeSymlink}
		} else if name, to, ok := strings.Cut(entry, "=>"); ok {
			h = &tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeLink}
		} else if name, text, ok := strings.Cut(entry, "="); ok {
			h, body = &tar.Header{Name: name, Size: int64(len(text))}, text
		}
		_ = w.WriteHeader(h)
		_, _ = w.Write([]byte(body))
	}
	w.Close()
	return &b
}

// applied also requires that what lies beside the root is untouched.
func applied(t *testing.T, layers ...*bytes.Buffer) (dir string, err error) {
	base := t.TempDir()
	dir = filepath.Join(base, "root")
	_ = os.Mkdir(dir, 0o755)
	_ = os.WriteFile(filepath.Join(base, "a"), []byte("outside"), 0o644)
	root, _ := os.OpenRoot(dir)
	defer root.Close()
	tree := &tree{root: root}
	for _, l := range layers {
		err = errors.Join(err, tree.apply(l))
	}
	beside, _ := os.ReadDir(base)
	if text, _ := os.ReadFile(filepath.Join(base, "a")); len(beside) != 2 || string(text) != "outside" {
		t.Fatalf("beside the root: %v, %q", beside, text)
	}
	return dir, err
}

func TestLayersApplyInOrder(t *testing.T) {
	dir, err := applied(t,
		layer("usr/lib/", "lib->/usr/lib", "gone=1", "old/x=1", "changed=1"),
		layer("lib/new=2", ".wh.gone=", "old/y=2", "old/.wh..wh..opq=", "changed=2", "twin=>changed"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"usr/lib/new": "2", "gone": "", "old/x": "", "old/y": "2", "changed": "2", "twin": "2"} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestAWhiteoutMayFollowItsLayersOwnFiles(t *testing.T) {
	for _, marker := range []string{"app/.wh..wh..opq=", ".wh.app="} {
		dir, err := applied(t, layer("app/lib/old=1"), layer("app/lib/new=2", marker))
		if left, _ := os.ReadDir(filepath.Join(dir, "app/lib")); err != nil || len(left) != 1 || left[0].Name() != "new" {
			t.Errorf("%s leaves %v (%v)", marker, left, err)
		}
	}
}

func TestAnEscapeIsRefused(t *testing.T) {
	for _, entries := range [][]string{{"../a=x"}, {"up->..", "up/a=x"}, {"hard=>../a"}, {".wh...="}, {"loop->loop", "loop/a=x"}} {
		if _, err := applied(t, layer(entries...)); !errors.Is(err, errEscapes) {
			t.Errorf("%q: got %v", entries, err)
		}
	}
}

func TestNothingReachesOutside(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	name := func() string {
		return pick("", "/", "../", "l/", "l/../") + pick("a", "l", "..", ".wh.a", ".wh..wh..opq")
	}
	for range 100 {
		var layers []*bytes.Buffer
		for range 5 {
			layers = append(layers, layer(name()+pick("=x", "/", "->"+name(), "=>"+name())))
		}
		_, _ = applied(t, layers...)
	}
}

func FuzzLayer(f *testing.F) {
	f.Add(layer("l->..", "l/a=x").Bytes())
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = applied(t, bytes.NewBuffer(data)) })
}
