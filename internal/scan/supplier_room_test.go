package scan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"belljar/internal/acquire"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

func TestRoomIsMadeOnlyFromWhatTheSandboxShows(t *testing.T) {
	code, private := t.TempDir(), t.TempDir()
	for _, file := range []string{code + "/state.json", code + "/index.js", code + "/keys.json", code + "/data/old.db", private + "/key"} {
		if err := fileio.Write(file, []byte("text"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, mode := range map[string]os.FileMode{"helper": 0o755, "mine.txt": 0o600, "shut/a.txt": 0o644} {
		if err := fileio.Write(filepath.Join(code, name), []byte("text"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for i := range sandbox.MaxEntries + 1 {
		if err := fileio.WriteCache(fmt.Sprint(code, "/full/", i), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Chmod(code+"/shut", 0o700), os.Chmod(code+"/data", 0o755)); err != nil {
		t.Fatal(err)
	}
	for name, to := range map[string]string{"out": private, "key.json": filepath.Join(private, "key")} {
		if err := os.Symlink(to, filepath.Join(code, name)); err != nil {
			t.Fatal(err)
		}
	}
	mounts := []sandbox.Mount{{Source: code, Target: "/code"}, {Target: "/code/keys.json", Mode: sandbox.Masked}}
	for written, want := range map[string]string{
		"/code/state.json": "/code/state.json 644 text", "/code/helper": "/code/helper 755 text",
		"/code/a/b/new.log": "/code/.gitkeep 644 ", "/code/data/new.db": "/code/data/.gitkeep 644 ",
		"/code/data/old.db": "/code/data/old.db 644 text", "/code/mine.txt": "", "/code/shut/a.txt": "", "/code/full/new": "",
		"/code/index.js": "", "/code/keys.json": "", "/code/key.json": "", "/code/out/key": "", "/code/out/new": "",
		"/code/data": "", "/elsewhere/new": "", "/code/../" + private + "/key": "",
	} {
		s, got := supplier{setup: &setup{plan: &acquire.Plan{Mounts: mounts}}}, ""
		s.addRoom([]evidence.Event{{Kind: evidence.EventWrite, Path: written}})
		for _, f := range s.setup.throwaway {
			got += fmt.Sprintf("%s %o %s", f.Path, f.Mode, f.Data)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
