package scan

import (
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
	for name, to := range map[string]string{"out": private, "key.json": filepath.Join(private, "key")} {
		if err := os.Symlink(to, filepath.Join(code, name)); err != nil {
			t.Fatal(err)
		}
	}
	mounts := []sandbox.Mount{{Source: code, Target: "/code"}, {Target: "/code/keys.json", Mode: sandbox.Masked}}
	for written, want := range map[string]string{
		"/code/state.json": "/code/state.json text", "/code/a/b/new.log": "/code/.gitkeep ", "/code/data/new.db": "/code/data/.gitkeep ",
		"/code/index.js": "", "/code/keys.json": "", "/code/key.json": "", "/code/out/key": "", "/code/out/new": "",
		"/code/data": "", "/elsewhere/new": "", "/code/../" + private + "/key": "",
	} {
		s, got := supplier{setup: &setup{plan: &acquire.Plan{Mounts: mounts}}}, ""
		s.addRoom([]evidence.Event{{Kind: evidence.EventWrite, Path: written}})
		for _, f := range s.setup.throwaway {
			got += f.Path + " " + string(f.Data)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
