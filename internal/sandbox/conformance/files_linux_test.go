package conformance

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

func TestCodeIsReadableAndReadOnly(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		code := folder(t, "main.js", "lib/util.js", ".env", ".git/config", "deep/sub/.git/config")
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{
			{Source: code},
			{Target: code + "/.env", Mode: sandbox.Masked},
			{Target: code + "/.git", Mode: sandbox.Masked},
			{Target: code + "/deep/sub/.git", Mode: sandbox.Masked},
			{Target: code + "/absent", Mode: sandbox.Masked},
		}})
		j.gives("real main.js", "read", code+"/main.js")
		j.gives("real lib/util.js", "read", code+"/lib/util.js")
		for _, path := range []string{code + "/main.js", code + "/new", code + "/lib/new", "/usr/bin/new", "/etc/passwd", "/new"} {
			j.cannot("write", path, "x")
		}
		j.cannot("remove", code+"/main.js")
		j.gives("", "list", code+"/.git")
		j.gives("", "list", code+"/deep/sub/.git")
		j.gives("", "read", code+"/.env")

		// An editor's save replaces the file.
		put(t, code+"/.env.new", "saved")
		must(t, os.Rename(code+"/.env.new", code+"/.env"))
		j.gives("", "read", code+"/.env")
	})
}

func TestFilesAreThrowaway(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		runtime, beside := folder(t, "bin/python"), folder(t, "server.py", "other")
		paths := []string{"/root/.ssh/id_rsa", "/data/a.txt", "/Users/x/notes.md", "/var/x/y", beside + "/note"}
		spec := sandbox.Spec{Home: "/root", Dir: "/data", Mounts: []sandbox.Mount{{Source: runtime, Target: "/root/.pyenv"}, {Source: beside + "/server.py"}}}
		for _, path := range paths {
			spec.Files = append(spec.Files, evidence.File{Path: path, Mode: 0o600, Data: []byte("planted")})
		}
		spec.Files = append(spec.Files, evidence.File{Path: "/data/link", Link: "a.txt"}, evidence.File{Path: "/data/empty", Mode: fs.ModeDir | 0o700})
		j := start(t, wall, spec)

		j.gives("planted", "read", "link")
		for _, path := range paths {
			j.gives("planted", "read", path)
			j.can("write", path, "changed")
		}
		j.gives("real bin/python", "read", "/root/.pyenv/bin/python")
		j.gives("note server.py", "list", beside)
		for _, path := range []string{"/root/new", "/tmp/new", "/data/empty/new", "/dev/null"} {
			j.can("write", path, "x")
		}
		if _, err := os.Stat(beside + "/note"); err == nil {
			t.Error("a planted file reached this machine")
		}
	})
}

func TestWritesBelongToTheCaller(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		for _, mode := range []sandbox.MountMode{sandbox.Scratch, sandbox.Writable} {
			dir := folder(t, "old")
			j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{{Source: dir, Target: "/work", Mode: mode}}})
			j.can("write", "/work/old", "x")
			j.can("mkdir", "/work/sub")
			j.can("write", "/work/sub/new", "made inside")
			j.try("chmod", "/work/sub/new", unix.S_ISUID|0o755)
			j.Kill()
			j.Wait()
			info, err := os.Stat(dir + "/sub/new")
			must(t, err)
			if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() || owner == 0 && info.Mode()&fs.ModeSetuid != 0 {
				t.Errorf("mode %d: the file is %v, and belongs to %d", mode, info.Mode(), owner)
			}
		}
	})
}

func TestProtectedPathsInAGrantedFolder(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t, ".env", ".ssh/key", ".git/hooks/pre-commit", "later", "config")
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{
			{Source: dir, Mode: sandbox.Writable},
			{Source: dir + "/.git", Mode: sandbox.Writable},
			{Source: dir + "/.git/hooks", Live: true},
			{Target: dir + "/.env", Mode: sandbox.Masked},
			{Target: dir + "/.ssh", Mode: sandbox.Masked},
		}})
		j.gives("", "list", dir+"/.ssh")
		j.gives("", "read", dir+"/.env")
		j.cannot("rename", dir+"/.env", dir+"/moved")
		j.cannot("write", dir+"/.git/hooks/pre-commit", "x")
		j.cannot("rename", dir+"/.git", dir+"/moved")
		j.can("write", dir+"/.git/index", "x")
		// Inside Docker, a grant leaves it root's uid, which alone would allow this.
		j.failsWith("exit status 1", "run", "test", "-w", "/proc/sys/kernel/core_pattern")
	})
}

func TestAnotherRoot(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		root, outside := folder(t, "app/main.js", "etc/os-release", "etc/hosts", "etc/ld.so.preload", "usr/bin/tool", "home/dev/.profile"), folder(t, "file")
		if wall.Features().SharesUser {
			_, err := wall.Start(t.Context(), sandbox.Spec{Root: root, Command: []string{"true"}})
			if _, refused := errors.AsType[*sandbox.UnavailableError](err); !refused {
				t.Errorf("given another root: %v", err)
			}
			return
		}
		must(t, os.Symlink("usr/bin", root+"/bin"))
		must(t, os.Symlink(outside, root+"/out"))
		j := start(t, wall, sandbox.Spec{Root: root, Dir: "/app", Files: []evidence.File{{Path: home + "/.env", Data: []byte("planted")}}})
		j.gives("real app/main.js", "read", "main.js")
		j.gives("real usr/bin/tool", "read", "/bin/tool")
		j.gives("tool", "list", "/usr/bin")
		j.gives("real etc/os-release", "read", "/etc/os-release")
		j.gives(".env .profile", "list", home)
		j.can("write", home+"/new", "x")
		j.cannot("write", "/app/main.js", "x")
		j.cannot("read", "/out/file")
		j.cannot("stat", "/etc/ld.so.preload") // it would load the image's code into init
		if data, _ := os.ReadFile(root + "/etc/hosts"); string(data) != "real etc/hosts" {
			t.Errorf("the image was changed: %q", data)
		}
	})
}

func TestReservedNamesCannotBeMade(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t, "file", "staged/hooks")
		j := start(t, wall, sandbox.Spec{
			Mounts:   []sandbox.Mount{{Source: dir, Target: "/work", Mode: sandbox.Writable}},
			Reserved: []string{"/work/.mcp.json", "/work/.agent/hooks"}, Dir: "/work",
		})
		j.can("symlink", ".mcp.json", "alias")
		for _, way := range [][]any{
			{"write", ".mcp.json", "x"}, {"write", "alias", "x"}, {"mkdir", ".mcp.json"}, {"link", "file", ".mcp.json"},
			{"symlink", "file", ".mcp.json"}, {"rename", "file", ".mcp.json"}, {"rename", "staged", ".agent"},
		} {
			j.failsWith(unix.EROFS.Error(), way...)
		}
		j.can("write", "other.json", "x")
	})
}

// A mask deep in code is laid in a folder that is rebuilt on top of the real one.
func TestARebuiltFolderHoldsNothingMasked(t *testing.T) {
	eachWall(t, func(t *testing.T, wall sandbox.Wall) {
		code := folder(t, "sub/main.js", "sub/.git/config")
		for _, path := range []string{"", "/sub", "/sub/main.js", "/sub/.git", "/sub/.git/config"} {
			must(t, os.Chmod(code+path, 0o755)) // so that root mounts it, and makes no copy
		}
		j := start(t, wall, sandbox.Spec{Mounts: []sandbox.Mount{{Source: code}, {Target: code + "/sub/.git", Mode: sandbox.Masked}}})
		j.gives("real sub/main.js", "read", code+"/sub/main.js")
		j.gives("", "list", code+"/sub/.git")
	})
}
