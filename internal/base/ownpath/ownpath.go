// Package ownpath says by which path other programs are to start belljar. The running
// file may lie in a cache that is cleared, or in a folder that an upgrade removes.
package ownpath

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
)

// These match a folder, spelled with slashes and one at its end.
var (
	// The caches of npx, pnpm, yarn, bunx and uvx.
	runnerCache = lazy.Regexp(`/(?:_npx|dlx|dlx-\d+|bunx-[^/]+|(?:archive|environments)-v\d+)/`)
	// A folder of one release, of belljar or of the runtime that installed it, or of one shell.
	versioned      = lazy.Regexp(`(?:[/@_-]v?\d+\.\d+[^/]*|/Cellar|/nix/store|/fnm_multishells)/`)
	globalPackages = lazy.Regexp(`/(?:lib|npm)/node_modules/`)
)

// Lasting returns a path that starts belljar, and still will after an upgrade or a cleared cache.
// Where the installation has no such path, it makes or renews a copy in the user's home.
func Lasting() (string, error) {
	self, path, err := locate()
	if err == nil && path == copyPath() {
		err = renew(self, path)
	}
	return path, err
}

// Planned returns the path that Lasting would, and writes nothing.
func Planned() (string, error) {
	_, path, err := locate()
	return path, err
}

// IsOutdated reports whether path is the copy that Lasting made, and Lasting would now replace it.
func IsOutdated(path string) bool {
	self, planned, err := locate()
	return err == nil && path == planned && path == copyPath() && fileio.Exists(path) && !same(self, path)
}

func locate() (self, lasting string, err error) {
	if self, err = os.Executable(); err != nil {
		return "", "", fmt.Errorf("cannot tell where belljar is installed: %w", err)
	}
	self = fileio.Real(self)
	lasting, err = choose(self)
	return self, lasting, err
}

func choose(self string) (string, error) {
	if strings.Contains(self, string(filepath.Separator)+"go-build") {
		return "", errors.New("this belljar was started by 'go run', and will be gone when your agent needs " +
			"it; install it first")
	}
	for _, path := range append(links(self), self) {
		if !isCached(self) && !isCached(path) && !versioned().MatchString(folderOf(path)) && fileio.Real(path) == self {
			return path, nil
		}
	}
	if copyPath() == "" {
		return "", fmt.Errorf("%s will not outlast an upgrade or a cleared cache, and there is no home folder "+
			"for a copy; set HOME, or install belljar", self)
	}
	return copyPath(), nil
}

// links returns the places where an installer may keep a link to the current release.
func links(self string) (found []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			found = append(found, filepath.Join(dir, programName()))
		}
	}
	if prefix, _, ok := strings.Cut(self, "/Cellar/"); ok {
		found = append(found, prefix+"/bin/belljar", prefix+"/opt/belljar/bin/belljar")
	}
	return found
}

func folderOf(file string) string { return filepath.ToSlash(filepath.Dir(file)) + "/" }

// isCached reports whether a file lies where users delete freely: in a cache, or among a project's packages.
func isCached(file string) bool {
	dir := folderOf(file)
	cache, err := os.UserCacheDir()
	return runnerCache().MatchString(dir) || err == nil && paths.Within(file, fileio.Real(cache)) ||
		strings.Contains(dir, "/node_modules/") && !globalPackages().MatchString(dir) || strings.Contains(dir, "/.venv/")
}

func programName() string {
	if runtime.GOOS == "windows" {
		return "belljar.exe"
	}
	return "belljar"
}

// copyPath follows from the home alone, so that it is the same under every agent. It is "" with no home.
func copyPath() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "share", "belljar", "bin", programName())
}

// LinuxBuild returns the Linux build for an architecture that came with the belljar at self, or "".
// An archive and a wheel have it beside the program, and the npm package in a folder of its own.
func LinuxBuild(self, arch string) string {
	for _, name := range []string{"belljar-linux-" + arch, "../linux-" + arch + "/belljar"} {
		if path := filepath.Join(filepath.Dir(self), name); path != self && fileio.Exists(path) {
			return path
		}
	}
	return ""
}

func renew(self, path string) error {
	var err error
	if helper := LinuxBuild(self, runtime.GOARCH); helper != "" {
		err = replace(helper, filepath.Join(filepath.Dir(path), "belljar-linux-"+runtime.GOARCH))
	}
	if err = errors.Join(err, replace(self, path)); err != nil {
		return fmt.Errorf("cannot keep a copy of belljar for your agents: %w; make that folder writable, "+
			"or install belljar", err)
	}
	return nil
}

func replace(from, to string) error {
	if same(from, to) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// A program that is running can be moved aside there, but not replaced.
		_ = os.Remove(to + ".old")
		_ = os.Rename(to, to+".old")
	}
	return fileio.Write(to, data, 0o755)
}

func same(a, b string) bool {
	first, errA := os.ReadFile(a)
	second, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
