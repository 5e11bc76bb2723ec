package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/testkit"
)

// onSmallDisk runs a shell script, in which "$@" is the command, where a folder has room for 1 MiB.
func onSmallDisk(t *testing.T, cmd *exec.Cmd, folder, script string) result {
	t.Helper()
	cmd.Path = testkit.Need(t, "bwrap")
	cmd.Args = append([]string{"bwrap", "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", filepath.Join(cmd.Dir, folder),
		"sh", "-c", script, "sh"}, cmd.Args...)
	return finish(t, cmd)
}

func TestAFullCacheIsNamedAndNotSpoiled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script  string
		padding int
		ballast string
	}{
		"download":     {ballast: "1024k"},
		"dependencies": {padding: 600 << 10, ballast: "700k"},
		"install copy": {script: "true", padding: 300 << 10, ballast: "500k"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newNPMUser(t)
			whole := "if (fs.readFileSync(require.resolve('helper/padding')).at(-1) !== 33) process.exit(1);"
			u.publishDocs(t, whole, c.script, strings.Repeat(".", c.padding)+"!")
			r := onSmallDisk(t, u.command(t, "--no-probe", "npx:docs"), "cache", "head -c "+c.ballast+` /dev/zero >cache/ballast
				"$@"; code=$?
				cp -r cache/v1/scratch left; rm cache/ballast
				"$@" >again.json; exit $code`)
			s := r.servers(t)[0]
			t.Log(s.Error)
			if r.code != 2 || !strings.Contains(s.Error, "is full") || !strings.Contains(s.Error, "BELLJAR_CACHE_DIR") {
				t.Errorf("exit %d: %s %q", r.code, s.Status, s.Error)
			}
			wantFiles(t, filepath.Join(u.dir, "left"))
			if s := (result{stdout: readText(t, u.dir, "again.json")}).servers(t)[0]; s.Status != "scanned" {
				t.Errorf("with room again: %s %s", s.Status, s.Error)
			}
		})
	}
}

func TestAFullDiskHarmsNoEarlierReport(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"first.json": `{"tools": [{"name": "one"}]}`, "second.json": `{"tools": [{"name": "two"}]}`})
	r := onSmallDisk(t, command(t, dir, "scan", "--format", "json", "--out", "disk/out"), "disk", `"$@" first.json >/dev/null
		cp -r disk/out before; head -c 1024k /dev/zero >disk/ballast 2>/dev/null
		"$@" second.json; code=$?
		cp -r disk/out after; exit $code`)
	t.Log(r.stderr)
	if r.code != 2 || len(r.servers(t)) != 1 || !strings.Contains(r.stderr, "no space left") || !strings.Contains(r.stderr, "--out") {
		t.Errorf("exit %d: %s", r.code, r.stderr)
	}
	reports := []string{"report.json", "report.sarif"}
	wantFiles(t, filepath.Join(dir, "after"), reports...)
	for _, name := range reports {
		if readText(t, dir, "before", name) != readText(t, dir, "after", name) {
			t.Errorf("the earlier %s has changed", name)
		}
	}
}
