//go:build unix

package ownpath

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"belljar/internal/base/fileio"
)

func TestThePathOutlastsUpgradesAndCaches(t *testing.T) {
	const copied = "home/.local/share/belljar/bin/belljar"
	for _, c := range []struct{ self, link, onPath, want string }{
		{self: "usr/bin/belljar", onPath: "usr/bin", want: "usr/bin/belljar"},
		{self: "src/bin/belljar", want: "src/bin/belljar"},
		{self: "brew/Cellar/belljar/1.2.3/libexec/belljar", link: "brew/bin/belljar", want: "brew/bin/belljar"},
		{
			self: "brew/Cellar/belljar/HEAD/bin/belljar", link: "brew/opt/belljar/bin/belljar",
			onPath: "brew/Cellar/belljar/HEAD/bin", want: "brew/opt/belljar/bin/belljar",
		},
		{self: "opt/belljar-1.2.3/belljar", link: "bin/belljar", onPath: "bin", want: "bin/belljar"},
		{self: "uv/tools/belljar/bin/belljar", link: "bin/belljar", onPath: "bin", want: "bin/belljar"},
		{self: "lib/node_modules/belljar/linux-amd64/belljar", want: "lib/node_modules/belljar/linux-amd64/belljar"},
		{self: "Downloads/belljar_1.2.3_linux_amd64/belljar", want: copied},
		{self: "mise/installs/belljar/1.2.3/belljar", onPath: "mise/installs/belljar/1.2.3", want: copied},
		{self: "nvm/versions/node/v22.1.0/lib/node_modules/belljar/linux-amd64/belljar", want: copied},
		{self: "npm/_npx/0a1b/node_modules/belljar/linux-amd64/belljar", want: copied},
		{self: "project/node_modules/belljar/linux-amd64/belljar", want: copied},
		{self: "elsewhere/archive-v0/x/bin/belljar", link: "bin/belljar", onPath: "bin", want: copied},
		{self: "cache/pipx/0a1b/bin/belljar", onPath: "cache/pipx/0a1b/bin", want: copied},
	} {
		root := fileio.Real(t.TempDir())
		in := func(path string) string { return filepath.Join(root, path) }
		t.Setenv("HOME", in("home"))
		t.Setenv("XDG_CACHE_HOME", in("cache"))
		t.Setenv("PATH", in(c.onPath))
		err := fileio.Write(in(c.self), nil, 0o755)
		if c.link != "" {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(in(c.link)), 0o755), os.Symlink(in(c.self), in(c.link)))
		}
		if got, failed := choose(in(c.self)); got != in(c.want) || err != nil || failed != nil {
			t.Errorf("%s: got %s, want %s (%v, %v)", c.self, got, c.want, err, failed)
		}
	}
	if _, err := choose("/tmp/go-build1/exe/belljar"); err == nil || !strings.Contains(err.Error(), "install it first") {
		t.Errorf("go run: %v", err)
	}
}

func TestACopyBringsItsLinuxBuildAndIsRenewed(t *testing.T) {
	dir := t.TempDir()
	self, kept := filepath.Join(dir, "darwin", "belljar"), filepath.Join(dir, "kept", "belljar")
	helper := filepath.Join(dir, "linux-"+runtime.GOARCH, "belljar")
	for _, release := range []string{"1", "2"} {
		err := errors.Join(fileio.Write(self, []byte("mac "+release), 0o755),
			fileio.Write(helper, []byte("linux "+release), 0o755), renew(self, kept))
		if err != nil || !same(self, kept) || !same(helper, LinuxBuild(kept, runtime.GOARCH)) {
			t.Errorf("release %s was not copied: %v", release, err)
		}
	}
}
