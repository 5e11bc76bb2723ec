package harden

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
)

const config = `{"mcpServers": {
  "a": {"command": "a", "args": ["x"]}, // first
  "b": {"command": "b"}
}}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setUp(t *testing.T) (file string) {
	t.Setenv("BELLJAR_CONFIG_DIR", t.TempDir())
	t.Setenv("BELLJAR_STATE_DIR", t.TempDir())
	file = filepath.Join(t.TempDir(), "mcp.json")
	check(t, os.WriteFile(file, []byte(config), 0o640))
	return file
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	check(t, err)
	return string(data)
}

func edit(t *testing.T, file, old, now string) {
	t.Helper()
	check(t, os.WriteFile(file, []byte(strings.Replace(read(t, file), old, now, 1)), 0o640))
}

// planFor plans to wrap the file's unconfined entries, as if their trials had passed.
func planFor(t *testing.T, file string) *Plan {
	inventory, err := agents.Load(agents.ThisMachine(), []string{file})
	check(t, err)
	p := &Plan{inventory: inventory, belljar: "/bin/belljar"}
	for _, s := range inventory.Servers {
		if s.WrappedBy() == "" {
			p.Items = append(p.Items, &Item{Server: s, subject: &subject{record: record{path: "/p/" + s.Name + ".toml"}}})
		}
	}
	return p
}

func harden(t *testing.T, file string) {
	t.Helper()
	p := planFor(t, file)
	check(t, p.rewrite(p.Items))
}

func undo(t *testing.T) {
	t.Helper()
	_, err := Undo(UndoOptions{})
	check(t, err)
}

func TestALinkAndItsPermissionsAreKept(t *testing.T) {
	file := setUp(t)
	link := filepath.Join(t.TempDir(), "link.json")
	check(t, os.Symlink(file, link))
	harden(t, link)
	info, err := os.Stat(file)
	check(t, err)
	if to, _ := os.Readlink(link); to != file || info.Mode() != 0o640 || strings.Count(read(t, file), "--policy") != 2 {
		t.Errorf("link to %q, mode %v:\n%s", to, info.Mode(), read(t, file))
	}
	copies, _ := filepath.Glob(filepath.Join(backupsDir(), "*", "1-*"))
	if info, err = os.Stat(copies[0]); err != nil || info.Mode() != 0o600 || read(t, copies[0]) != config {
		t.Errorf("the backup: %v, %v", info, err)
	}
}

func TestAChangeMeanwhileIsKept(t *testing.T) {
	file := setUp(t)
	p := planFor(t, file)
	edit(t, file, `"command": "b"`, `"command": "other"`)
	check(t, p.rewrite(p.Items))
	if got := read(t, file); !strings.Contains(got, `"b": {"command": "other"}`) || !strings.Contains(got, "a.toml") || p.Items[1].Outcome != Failed {
		t.Errorf("got\n%s", got)
	}
	if err := replace(file, []byte(config), nil); err == nil || !strings.Contains(err.Error(), "changed meanwhile") {
		t.Errorf("replacing what is no longer there: %v", err)
	}
}

func TestUndoKeepsLaterEdits(t *testing.T) {
	file := setUp(t)
	harden(t, file)
	changes := [][2]string{{`"x"`, `"x", "y"`}, {`"b": {`, `"renamed": {`}, {"// first", "// first\n  \"c\": {\"command\": \"c\"},"}}
	want := config
	for _, c := range changes {
		edit(t, file, c[0], c[1])
		want = strings.Replace(want, c[0], c[1], 1)
	}
	harden(t, file)
	undo(t)
	if got := read(t, file); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if left, _ := os.ReadDir(backupsDir()); len(left) > 0 {
		t.Errorf("backups are left: %v", left)
	}
}

func TestANewerBackupIsRefusedUntouched(t *testing.T) {
	file := setUp(t)
	harden(t, file)
	edit(t, filepath.Join(backupDir(realPath(file)), historyFile), `"version": 1`, `"version": 2`)
	before := read(t, file)
	if _, err := Undo(UndoOptions{}); err == nil || !strings.Contains(err.Error(), "upgrade belljar") ||
		read(t, file) != before {
		t.Errorf("got %v", err)
	}
}

// TestAKillLeavesTheConfigWhole kills a process that hardens and undoes without end.
func TestAKillLeavesTheConfigWhole(t *testing.T) {
	if file := os.Getenv("HARDEN_FOREVER"); file != "" {
		for fmt.Println("started"); ; undo(t) {
			harden(t, file)
		}
	}
	file := setUp(t)
	harden(t, file)
	hardened := read(t, file)
	undo(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "HARDEN_FOREVER="+file)
		out, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		check(t, err)
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		check(t, cmd.Process.Kill())
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			t.Fatal("it failed before it was killed")
		}
		if got := read(t, file); got != config && got != hardened {
			t.Fatalf("neither old nor new:\n%s", got)
		}
		if undo(t); read(t, file) != config {
			t.Fatalf("not undone:\n%s", read(t, file))
		}
		if left, _ := os.ReadDir(filepath.Dir(file)); len(left) != 1 {
			t.Fatalf("a draft is left: %v", left)
		}
	}
}

func TestUndoTakesOneServer(t *testing.T) {
	file := setUp(t)
	harden(t, file)
	if _, err := Undo(UndoOptions{Names: []string{"c"}}); err == nil || strings.Count(read(t, file), "--policy") != 2 {
		t.Errorf("an unknown name gave %v", err)
	}
	for _, c := range [][2]string{{"b", "b is no longer confined"}, {"a", "byte for byte"}} {
		done, err := Undo(UndoOptions{Names: []string{c[0]}})
		if err != nil || len(done) != 2 || !strings.Contains(done[0], c[1]) || !strings.HasPrefix(done[1], "Restart") ||
			strings.Contains(read(t, file), c[0]+".toml") {
			t.Errorf("%s: got %q, %v:\n%s", c[0], done, err, read(t, file))
		}
	}
	if read(t, file) != config || len(backupDirs()) > 0 {
		t.Errorf("got\n%s", read(t, file))
	}
}

func TestUndoLooksAtTheFileThatTheAgentReads(t *testing.T) {
	for saved, want := range map[string]string{"": "byte for byte", "{}": "holds none of harden's changes"} {
		file, link := setUp(t), filepath.Join(t.TempDir(), "link.json")
		check(t, os.Symlink(file, link))
		harden(t, link)
		check(t, fileio.Write(link, []byte(cmp.Or(saved, read(t, file))), 0o600))
		done, err := Undo(UndoOptions{From: []string{link}})
		if err != nil || !strings.Contains(done[0], want) || read(t, link) != cmp.Or(saved, config) ||
			read(t, file) != config {
			t.Errorf("got %q, %v:\n%s", done, err, read(t, link))
		}
	}
}
