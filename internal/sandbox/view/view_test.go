package view

import (
	"flag"
	"os"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func example() *View {
	return New([]Mount{
		{Target: "/", Source: "/store/root"},
		{Target: "/usr", Source: "/usr", Kind: Bind},
		{Target: "/opt/mcp", Source: "/p/server", Kind: Bind},
		{Target: "/opt/mcp/.env", Source: "/store/root/opt/mcp/.env"},
		{Target: "/p", Source: "/p", Kind: Bind},
		{Target: "/data/a.db", Source: "/db/a.db", Kind: Bind},
		{Target: "/.singles/0", Source: "/db", Kind: Bind},
		{Target: "/code", Source: "/c", Kind: Bind},
		{Target: "/code/.git", Source: "/store/root/code/.git"},
	})
}

func TestPathsAreTranslatedBothWays(t *testing.T) {
	v := example()
	for inside, want := range map[string]string{
		"/": "/store/root", "/usr/bin/sh": "/usr/bin/sh", "/usr2": "/store/root/usr2", "/opt/mcp/a": "/p/server/a",
		"/opt/mcp/.env": "/store/root/opt/mcp/.env", "/p/tmp/" + StoragePrefix + "1/root": "",
	} {
		if got, _ := v.Outside(inside); got != want {
			t.Errorf("%s lies at %q, want %q", inside, got, want)
		}
	}
	for outside, want := range map[string]string{
		"/store/root": "/", "/store": "", "/etc/passwd": "", "/c/a": "/code/a", "/c/.git/config": "", "/store/root/usr/a": "",
		"/p/server/a": "/p/server/a", "/db/a.db": "/data/a.db", "/db/other": "/.singles/0/other",
	} {
		if got := v.Inside(outside); got != want {
			t.Errorf("%s is shown at %q, want %q", outside, got, want)
		}
	}
	for outside, want := range map[string]bool{"/p/server": true, "/c/.git": true, "/store/root/opt": true, "/p/other": false} {
		if v.Holds(outside) != want {
			t.Errorf("%s is held: %v", outside, !want)
		}
	}
}

// The broker judges a held file by the path that Inside gives, so that must lead to the very file.
func roundTrip(t interface{ Fatalf(string, ...any) }, v *View, name string) {
	name = path.Clean("/" + name)
	if inside := v.Inside(name); inside != "" {
		if back, _ := v.Outside(inside); back != name {
			t.Fatalf("%s is shown at %s, which lies at %s", name, inside, back)
		}
	}
	if outside, _ := v.Outside(name); outside != "" && v.Inside(outside) == "" {
		t.Fatalf("%s lies at %s, which is not shown", name, outside)
	}
}

func TestWhatIsShownLeadsBack(t *testing.T) {
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab"}), 1, 4), func(parts []string) string {
		return "/" + strings.Join(parts, "/")
	})
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		v := New([]Mount{{Target: "/", Source: "/store"}})
		for range 5 {
			v.Add(Mount{Target: name.Draw(t, "target"), Source: name.Draw(t, "source"), Kind: Bind})
		}
		roundTrip(t, v, name.Draw(t, "path"))
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("opt/mcp/.env")
	f.Add("db/a.db/x")
	v := example()
	f.Fuzz(func(t *testing.T, name string) { roundTrip(t, v, name) })
}

func TestRemoveFollowsNoLink(t *testing.T) {
	storage, other := t.TempDir(), t.TempDir()
	for _, err := range []error{
		os.MkdirAll(storage+"/a/b", 0o700), os.Symlink(other, storage+"/a/link"), os.Chmod(storage+"/a", 0), os.Chmod(other, 0o755),
		Remove(storage),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	_, left := os.Lstat(storage)
	if info, err := os.Stat(other); left == nil || err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("the storage is left: %v; the other folder is %v, %v", left == nil, info, err)
	}
}
