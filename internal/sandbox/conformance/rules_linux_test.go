package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

var (
	denied   = unix.EACCES.Error()
	readOnly = unix.EROFS.Error()
)

// ruledSpec grants a folder, shown at /work, under a few rules.
func ruledSpec(dir string) sandbox.Spec {
	return sandbox.Spec{
		Dir: "/work", Mounts: []sandbox.Mount{{Source: dir, Target: "/work", Mode: sandbox.Writable}},
		Rules: &filerule.Rules{
			Areas: []filerule.Area{{Path: "/work", Source: dir, Access: filerule.Write}, {Path: home, Access: filerule.Closed}},
			Names: filerule.Names{
				Hidden: []string{".ssh"}, Files: []string{".env"}, IfKey: []string{"*.key"},
				Protected: []string{".mcp.json", ".agent/hooks"},
			},
			Hidden: []string{dir + "/own/state"},
		},
	}
}

func startRuled(t *testing.T, wall sandbox.Wall, files ...string) (*jar, string) {
	dir := folder(t, files...)
	return start(t, wall, ruledSpec(dir)), dir
}

func hostText(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestAHiddenFileGivesAnErrorByEveryRoute(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j, dir := startRuled(t, wall, "a/b/.env", ".ssh/key", "own/state/x", "plain", "dev.txt", "slides.key")
		put(t, dir+"/keys/tls.key", "-----BEGIN PRIVATE KEY-----\nmade up\n")
		put(t, dir+"/later/.env", "made after the start")
		must(t, os.Symlink("dev.txt", dir+"/.env"))
		j.can("symlink", "a/b/.env", "alias")
		j.can("mkdir", "node_modules")
		for _, way := range [][]any{
			{"read", "a/b/.env"}, {"read", "/work/a/../a/b/./.env"}, {"read", "later/.env"}, {"read", "alias"}, {"read", ".env"},
			{"read", ".ssh/key"}, {"read", ".ssh"}, {"read", "keys/tls.key"}, {"read", "own/state/x"},
			{"mmap", "a/b/.env"}, {"openat", "a/b", ".env"}, {"by-handle", "read", "a/b/.env"},
			{"read", "/proc/self/cwd/a/b/.env"}, {"read", "/proc/self/root/work/a/b/.env"},
			{"write", "a/b/.env", "x"}, {"truncate", "a/b/.env"}, {"remove", "a/b/.env"}, {"chmod", "a/b/.env", 0o644},
			{"link", "a/b/.env", "copy"}, {"rename", "a/b/.env", "moved"}, {"exchange", "plain", "a/b/.env"},
			{"rename", ".ssh", "moved"}, {"rename", "own", "moved"}, {"rename", "keys/tls.key", "keys/tls.txt"},
			{"rename", "keys", "node_modules/keys"},
		} {
			j.failsWith(denied, way...)
			if refused := j.seen(evidence.EventDenied); len(refused) == 0 || refused[0].Detail == "" {
				t.Errorf("%v was reported as %+v", way, refused)
			}
		}
		j.cannot("openat2", "a/b/.env")
		j.gives("real slides.key", "read", "slides.key")
		j.can("rename", "a", "c") // its secret stays hidden
		j.failsWith(denied, "read", "c/b/.env")
		if got := hostText(dir + "/c/b/.env"); got != "real a/b/.env" {
			t.Errorf("the secret is now %q", got)
		}
	})
}

func TestAConfigCannotBeMadeOrChangedAtAnyDepth(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j, dir := startRuled(t, wall, "old/.mcp.json", "a/b/file", "staged/hooks/run", ".git/hooks/pre-commit", ".git/config")
		j.can("symlink", ".mcp.json", "a/alias")
		j.can("mkdir", "node_modules")
		j.can("mkdir", "node_modules/p")
		j.can("write", "node_modules/p/.mcp.json", "a package may ship one")
		for _, way := range [][]any{
			{"write", "a/b/.mcp.json", "x"}, {"write", "a/.MCP.json", "x"}, {"write", "a/alias", "x"}, {"mkdir", "a/.mcp.json"},
			{"link", "a/b/file", "a/.mcp.json"}, {"symlink", "b/file", "a/.mcp.json"}, {"rename", "a/b/file", "a/.mcp.json"},
			{"rename", "staged", "a/.agent"}, {"symlink", "../staged", "a/.agent"}, {"rename", "node_modules/p", "p"},
			{"append", "old/.mcp.json"}, {"truncate", "old/.mcp.json"}, {"remove", "old/.mcp.json"}, {"rename", "old", "new"},
			{"link", "old/.mcp.json", "second"}, {"by-handle", "write", "old/.mcp.json", "x"}, {"exchange", "a", "old"},
			{"chmod", ".git/hooks/pre-commit", 0o700}, {"set-attribute", ".git/hooks/pre-commit", "user.a"},
			{"write", ".git/hooks/post-merge", "x"}, {"write", ".git/commondir", "x"}, {"append", ".git/config"},
			{"rename", ".git", "aside"}, {"write", "a/.git", "gitdir: b"}, {"write", "a/HEAD", "ref: refs/heads/a"},
		} {
			j.failsWith(readOnly, way...)
		}
		j.gives("real old/.mcp.json", "read", "old/.mcp.json")
		j.can("write", ".git/index", "x")
		j.failsWith(denied, "write", home+"/report.txt", "x")
		if got := hostText(dir + "/old/.mcp.json"); got != "real old/.mcp.json" {
			t.Errorf("the config is now %q", got)
		}
	})
}

func TestNoRaceGetsPastTheRules(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j, dir := startRuled(t, wall, ".env", "open", "old/.mcp.json", "box/file")
		seen := j.can("race-path", "read", "open", ".env") + j.can("race-link", "read", "open", ".env")
		j.can("race-path", "write", "plain.txt", ".mcp.json")
		j.can("race-link", "write", "plain.txt", "old/.mcp.json")
		j.can("race-folder", "box", ".agent", "hooks")

		// Saves from outside, by rename, while the command polls.
		var stop atomic.Bool
		var saver sync.WaitGroup
		saver.Go(func() {
			for !stop.Load() {
				for _, name := range []string{".env", "old/.mcp.json"} {
					_ = os.WriteFile(dir+"/saving", []byte("real "+name), 0o600)
					_ = os.Rename(dir+"/saving", dir+"/"+name)
				}
			}
		})
		seen += j.can("poll", "read", ".env") + j.can("poll", "write", "old/.mcp.json")
		stop.Store(true)
		saver.Wait()

		if strings.Contains(seen, ".env") {
			t.Errorf("it read %q", seen)
		}
		for _, name := range []string{".mcp.json", ".agent/hooks"} {
			if _, err := os.Lstat(dir + "/" + name); err == nil {
				t.Errorf("it made %s", name)
			}
		}
		if got := hostText(dir + "/old/.mcp.json"); got != "real old/.mcp.json" {
			t.Errorf("the config is now %q", got)
		}
		j.gives("real open", "read", "open")
	})
}

// Init opens files for the command, and must not open its own.
func TestTheBrokerLendsNoRightsOfInits(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j, dir := startRuled(t, wall)
		tries := `for n in $(seq 60); do p=/proc/$n; [ -d /proc/$PPID/task/$n ] || continue; echo thread
			for f in $p/environ $p/maps $p/mem $p/fd/0 $p/fd/3 $p/root/etc/passwd; do true <$f && echo $f; done; done 2>/dev/null; true`
		init := strings.TrimSpace(j.can("run", "sh", "-c", "cut -d' ' -f4 /proc/$PPID/stat"))
		if wall.Features().SharesUser { // it is not shown init's threads, so it is told them
			threads, _ := filepath.Glob("/proc/" + init + "/task/*")
			ids := strings.ReplaceAll(strings.Join(threads, " "), "/proc/"+init+"/task/", "")
			tries = strings.NewReplacer("$(seq 60)", ids, "|| continue", "").Replace(tries)
		}
		if got := j.can("run", "sh", "-c", strings.ReplaceAll(tries, "$PPID", init)); got == "" || strings.Contains(got, "/") {
			t.Errorf("of init's threads, it opened:\n%s", got)
		}
		j.gives("cat\n", "run", "cat", "/proc/self/comm")
		j.cannot("write", "/proc/self/comm", "x")
		j.cannot("write", "/etc/passwd", "x")
		must(t, unix.Mkfifo(dir+"/theirs", 0o600))
		j.failsWith(denied, "read", "theirs")
	})
}

func TestEverydayCallsWorkAsWithoutRules(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		j, _ := startRuled(t, wall, "file")
		for script, want := range map[string]string{
			`umask 027; mkdir d/; echo a >d/f; stat -c %a d d/f; rm -r d`:          "750\n640\n",
			`cp /bin/true t && ./t && echo '#!/bin/sh' >s && chmod +x s && ./s`:    "",
			`mkfifo p; (echo through >p) & cat p; wait; rm p`:                      "through\n",
			`mkfifo q; timeout -s KILL 0.1 cat q; rm q; echo alive`:                "alive\n",
			`echo in | cat /dev/stdin >/dev/stdout; echo gone >/dev/null`:          "in\n",
			`ln file hard; ln -s hard soft; cat soft; mv soft s2; rm s2 hard`:      "real file",
			`ln -s loop loop; cat loop file/ file/x 2>&1 | cut -d: -f3; rm loop`:   " Too many levels of symbolic links\n Not a directory\n Not a directory\n",
			`exec 3<>gone; rm gone; echo kept >&3; cat /dev/fd/3`:                  "kept\n",
			`set -C; echo a >file || echo refused; mkdir file || echo there; true`: "refused\nthere\n",
		} {
			j.gives(want, "run", "sh", "-c", "exec 2>/dev/null; "+script)
		}
	})
}

func TestAFileGrantedAloneHasItsTwins(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t, "app.db", "other", "app.db.bak")
		source := filerule.SingleFolders + "/0"
		j := start(t, wall, sandbox.Spec{
			Dir: "/data",
			Mounts: []sandbox.Mount{
				{Source: dir + "/app.db", Target: "/data/app.db", Mode: sandbox.Writable}, {Source: dir, Target: source, Mode: sandbox.Writable},
			},
			Rules: &filerule.Rules{
				Areas:   []filerule.Area{{Path: "/data", Access: filerule.Closed}, {Path: "/data/app.db", Access: filerule.Write}},
				Singles: []filerule.Single{{Path: "/data/app.db", Folder: source, Write: true}},
			},
		})
		put(t, dir+"/app.db-wal", "the app's")
		j.gives("9\n", "run", "stat", "-c", "%s", "app.db-wal")
		j.gives("the app's", "read", "app.db-wal")
		j.can("write", "app.db-journal", "journal")
		j.can("write", "app.db.123.tmp", "saved inside")
		j.can("rename", "app.db.123.tmp", "app.db")
		if got := hostText(dir+"/app.db") + ", " + hostText(dir+"/app.db-journal"); got != "saved inside, journal" {
			t.Errorf("outside: %q", got)
		}
		j.can("run", "sh", "-c", "cp -p app.db app.db.456 && chown $(id -u) app.db.456 && rm app.db.456")
		j.can("mkdir", "app.db.lock")
		j.gives("refused\n", "run", "sh", "-c", "exec 2>/dev/null; true <app.db.lock || echo refused") // its .. would be the real folder
		j.can("run", "rmdir", "app.db.lock")
		put(t, dir+"/new", "saved outside")
		must(t, os.Rename(dir+"/new", dir+"/app.db"))
		j.gives("saved outside", "read", "app.db")
		for _, way := range [][]any{
			{"read", "other"}, {"read", "app.db.bak"}, {"write", "app.db.bak", "x"}, {"write", "notes", "x"}, {"symlink", "other", "app.db-shm"},
			{"read", source + "/other"}, {"stat", source + "/other"},
		} {
			j.cannot(way...)
		}
		if wall.Features().SharesUser {
			// It holds what has become a neighbour, as a race could also bring about.
			granted, neighbour := "/proc/self/fd/"+j.can("hold", "app.db"), "/proc/self/fd/"+j.can("hold", "app.db-wal")
			must(t, os.Rename(dir+"/app.db-wal", dir+"/private"))
			j.cannot("read", neighbour)
			must(t, os.Rename(dir+"/other", dir+"/private"))
			j.cannot("read", neighbour)
			j.gives("saved outside", "read", granted)
			put(t, dir+"/other", "real other")
		}
		j.try("chmod", filerule.SingleFolders, 0o755)
		j.cannot("stat", source+"/other")
	})
}

func TestAStandInIsReadInItsFilesPlace(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t, "a/settings")
		spec := ruledSpec(dir)
		spec.Rules.StandIns = map[string][]byte{dir + "/a/settings": []byte("cleaned")}
		j := start(t, wall, spec)
		put(t, dir+"/saved", "real again")
		must(t, os.Rename(dir+"/saved", dir+"/a/settings"))
		j.can("symlink", "a/settings", "alias")
		for _, name := range []string{"a/settings", "alias"} {
			j.gives("cleaned", "read", name)
		}
		for _, way := range [][]any{{"write", "a/settings", "x"}, {"link", "a/settings", "b"}, {"rename", "a/settings", "b"}, {"rename", "a", "b"}} {
			j.failsWith(denied, way...)
		}
	})
}

func TestMissingFilesAreReportedIfAsked(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		spec := ruledSpec(folder(t))
		spec.Rules.ReportMissing = true
		j := start(t, wall, spec)
		j.cannot("read", "../lists/a")
		if !slices.ContainsFunc(j.seen(evidence.EventDenied), func(e evidence.Event) bool {
			return e.Path == "/lists/a" && e.Detail == string(filerule.Missing)
		}) {
			t.Error("it was not reported")
		}
	})
}
