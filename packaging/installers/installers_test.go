//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"belljar/internal/base/ownpath"
	"belljar/internal/testkit"
)

// release writes archives whose programs say which they are and what they were given, and exit with 3.
func release(t *testing.T, without string) string {
	dir := t.TempDir()
	program := func(name, system string) file {
		return file{name, 0o755, []byte("#!/bin/sh\necho " + system + ` "$@" "$(cat)"; exit 3` + "\n")}
	}
	for _, b := range []build{{OS: "linux"}, {OS: "darwin"}, {OS: "windows"}} {
		b.Arch = runtime.GOARCH
		files := []file{program(b.program(), b.OS), {"LICENSE", 0o644, []byte("L")}, {"README.md", 0o644, []byte("R")}}
		if b.OS != "linux" && b.OS != without {
			files = append(files, program(b.helper(), "linux"))
		}
		write, name := writeTar, "belljar_1.2.3-rc.1_"+b.OS+"_"+b.Arch+".tar.gz"
		if b.OS == "windows" {
			write, name = writeZip, strings.Replace(name, ".tar.gz", ".zip", 1)
		}
		if err := write(filepath.Join(dir, name), files); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRunnersStartTheProgramFromItsFile(t *testing.T) {
	dir, home := release(t, ""), t.TempDir()
	if err := write(dir, "https://forge.invalid/team/belljar/releases/download/v1.2.3-rc.1"); err != nil {
		t.Fatal(err)
	}
	wheel := func(system string) string {
		return filepath.Join(dir, "belljar-1.2.3rc1-py3-none-"+platforms[system+"-"+runtime.GOARCH]+".whl")
	}
	run := func(args ...string) (string, int) {
		cmd := exec.Command(testkit.Need(t, args[0]), args[1:]...)
		cmd.Dir, cmd.Stdin, cmd.Stderr = home, strings.NewReader("input"), t.Output()
		cmd.Env = append(os.Environ(), "npm_config_cache="+home+"/npm", "UV_CACHE_DIR="+home+"/uv")
		out, _ := cmd.Output()
		return string(out), cmd.ProcessState.ExitCode()
	}
	for _, runner := range [][]string{
		{"npx", "--offline", "--yes", "--package", filepath.Join(dir, "belljar-1.2.3-rc.1.tgz")},
		{"uvx", "--offline", "--quiet", "--from", wheel("linux")},
	} {
		if out, code := run(append(runner, "belljar", "scan", "a b")...); out != "linux scan a b input\n" || code != 3 {
			t.Errorf("%s printed %q, and exited with %d", runner[0], out, code)
		}
	}

	mac := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-apple-darwin"
	run("uv", "pip", "install", "--offline", "--quiet", "--python-platform", mac, "--target", "mac", wheel("darwin"))
	others, _ := filepath.Glob(home + "/npm/_npx/*/node_modules/belljar/[dw]*/belljar*")
	if others = append(others, home+"/mac/bin/belljar"); len(others) != 3 {
		t.Errorf("the builds for other systems are %q", others)
	}
	for _, program := range others {
		if helper, _ := os.ReadFile(ownpath.LinuxBuild(program, runtime.GOARCH)); !strings.Contains(string(helper), "linux") {
			t.Errorf("%s finds no Linux build", program)
		}
	}

	text, _ := os.ReadFile(filepath.Join(dir, "belljar.rb"))
	name := "belljar_1.2.3-rc.1_darwin_" + runtime.GOARCH + ".tar.gz"
	archive, _ := os.ReadFile(filepath.Join(dir, name))
	want := fmt.Sprintf("/v1.2.3-rc.1/%s\"\n      sha256 \"%x\"", name, sha256.Sum256(archive))
	if !strings.Contains(string(text), want) || strings.Contains(string(text), "windows") {
		t.Errorf("the formula is\n%s", text)
	}
}

func TestABadReleaseIsRefused(t *testing.T) {
	for want, err := range map[string]error{
		"holds no archive":       write(t.TempDir(), "file:///dist"),
		"it lacks belljar-linux": write(release(t, "darwin"), "file:///dist"),
		"is no plain":            write(release(t, ""), `https://forge.invalid/#{1}`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPythonVersions(t *testing.T) {
	for version, want := range map[string]string{
		"1.2.3": "1.2.3", "1.2.3-beta.2": "1.2.3b2", "1.2.3-rc1": "1.2.3rc1", "0.0.0-SNAPSHOT-ab12": "0.0.0.dev0+snapshot.ab12",
	} {
		if got := pythonVersion(version); got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}
