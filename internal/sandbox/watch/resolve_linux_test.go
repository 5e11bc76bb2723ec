package watch

import (
	"flag"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestResolveAgreesWithTheKernel(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	dir := t.TempDir()
	_ = os.MkdirAll(dir+"/a/b", 0o755)
	_ = os.WriteFile(dir+"/a/f", nil, 0o644)
	for link, to := range map[string]string{"b": "/a/b", "f": "a/f", "a/a": "../../..", "a/b/b": "../a/b", "a/b/f": "/nowhere/f", "a/b/a": "a"} {
		_ = os.Symlink(to, dir+"/"+link)
	}
	root, err := unix.Open(dir, unix.O_PATH, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(root)

	rapid.Check(t, func(t *rapid.T) {
		path := "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "f", ".", "..", ""}), 1, 6).Draw(t, "names"), "/")
		follow := rapid.Bool().Draw(t, "follow")
		how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW, Resolve: unix.RESOLVE_IN_ROOT}
		if follow {
			how.Flags = unix.O_PATH
		}
		fd, err := unix.Openat2(root, path, how)
		if err != nil {
			return
		}
		defer unix.Close(fd)
		var want, got unix.Stat_t
		_ = unix.Fstat(fd, &want)
		f, err := resolve(tree{fd: root}, path, follow, nil)
		_ = unix.Lstat(dir+f.real, &got)
		if err != nil || f.missing || got.Ino != want.Ino || f.dir != (want.Mode&unix.S_IFMT == unix.S_IFDIR) {
			t.Fatalf("%s: got %+v, %v", path, f, err)
		}
	})
	if f, _ := resolve(tree{fd: root}, "/b/f", true, nil); f.real != "/nowhere/f" || !f.missing {
		t.Errorf("a dangling link: got %+v", f)
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add([]byte{unix.AF_INET, 0, 1, 187, 203, 0, 113, 7}, false)
	f.Add([]byte("\x01\x00\x00abstract\x00"), true)
	f.Add(append([]byte{unix.AF_INET6, 0}, make([]byte, 26)...), true)
	f.Fuzz(func(t *testing.T, raw []byte, sending bool) {
		if a := parseAddress(raw, sending); a.ip.IsValid() && a.name != "" || a.ip.Addr().Is4In6() || len(a.name) > len(raw) {
			t.Errorf("%x: got %+v", raw, a)
		}
	})
}
