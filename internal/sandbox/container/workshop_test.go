//go:build unix

package container

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/base/hostpath"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

func TestASpecOfWindowsIsRespelled(t *testing.T) {
	var reported evidence.Event
	spec := translateSpec(sandbox.Spec{
		Command: []string{"node", `--root=C:\Notes`, `a\d+`}, Env: []string{`DB=D:\x.db`}, Dir: `C:\Notes`, Home: `C:\Users\sam`,
		Mounts: []sandbox.Mount{{Source: `C:\Notes`}, {Source: `\.workshop\tree`, Target: `\opt\mcp`}},
		Files:  []evidence.File{{Path: `C:\Notes\new`}},
		Rules: &filerule.Rules{
			Areas: []filerule.Area{{Path: "/C:/Notes", Source: "/C:/Notes"}}, Hidden: []string{"/C:/Notes/keys"},
			Protected: []string{"/C:/Notes/.git"}, Singles: []filerule.Single{{Path: "/D:/x.db"}},
		},
		Streams: sandbox.Streams{Emit: func(e evidence.Event) { reported = e }},
	}, hostpath.Style{Windows: true})
	if m := spec.Mounts; m[0].Source != `C:\Notes` || m[0].Target != "/mnt/c/Notes" || m[1].Target != "/opt/mcp" {
		t.Errorf("its mounts are %+v", m)
	}
	spec.Mounts = nil
	if all, _ := json.Marshal(spec); strings.Contains(string(all), "C:") || strings.Contains(string(all), "D:") ||
		spec.Command[2] != `a\d+` || spec.Rules.Hidden[0] != "/mnt/c/Notes/keys" {
		t.Errorf("it became %s", all)
	}
	if spec.Emit(evidence.Event{Path: "/mnt/c/Notes/keys"}); reported.Path != `C:\Notes\keys` {
		t.Errorf("a denial names %s", reported.Path)
	}
}

func TestOnlyAVolumesFilesAreMountedFromAWorkshop(t *testing.T) {
	w := &Workshop{volumes: map[string]string{cacheFolder: "/v/cache", "/Users/sam/app": "/v/app"}}
	for inside, want := range map[string]string{
		cacheFolder + "/tree": "/v/cache/tree", "/Users/sam/app": "/v/app", "/Users/sam/apple": "", cacheFolder + "/../../etc": "",
	} {
		if got, err := w.enginePath(inside); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", inside, got, err)
		}
	}
}

// fakeEngine has no image until it has pulled one, and returns what it was asked.
func fakeEngine(t *testing.T) (engine, func() string) {
	program := filepath.Join(t.TempDir(), "docker")
	const script = `#!/bin/sh
echo "$1 $DOCKER_HOST" >>"$0.log"
case "$*" in pull*absent*) echo "manifest unknown" >&2; exit 1;; pull*) : >"$0.has";; *) [ -e "$0.has" ] && echo 0a1b amd64;; esac`
	if err := os.WriteFile(program, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range append(addressVariables, EngineVariable, ImageVariable) {
		t.Setenv(name, "")
	}
	return engine{program: program}, func() string {
		log, _ := os.ReadFile(program + ".log")
		return strings.Join(strings.Fields(string(log)), " ")
	}
}

func TestTheRuntimeIsPulledOnceAndNeverOffline(t *testing.T) {
	e, asked := fakeEngine(t)
	if _, err := e.runtimeImage(t.Context(), "images.invalid/node", true); err == nil || !strings.Contains(err.Error(), "--offline") {
		t.Errorf("offline: %v", err)
	}
	if _, err := e.runtimeImage(t.Context(), "images.invalid/absent", false); err == nil || !strings.Contains(err.Error(), "manifest unknown") {
		t.Errorf("an image that is not there: %v", err)
	}
	for range 2 {
		if found, err := e.runtimeImage(t.Context(), "images.invalid/node", false); found.digest != "sha256:0a1b" {
			t.Errorf("got %v, %v", found, err)
		}
	}
	if want := "image image pull image pull image image"; asked() != want {
		t.Errorf("the engine was asked %q, want %q", asked(), want)
	}
}

func TestDockersClientMayTalkToPodman(t *testing.T) {
	for version, want := range map[string]engine{
		"Client: Podman Engine":                                    {podman: true},
		"Client: Podman Engine Server: Podman Engine":              {podman: true, remote: true},
		"Client: Docker Engine Server: linux/amd64 Podman Engine:": {remote: true},
		"Client: Docker Engine Server: Docker Desktop":             {},
	} {
		program := filepath.Join(t.TempDir(), "docker")
		if err := os.WriteFile(program, []byte("#!/bin/sh\necho "+version), 0o755); err != nil {
			t.Fatal(err)
		}
		if e, err := findEngine(t.Context(), program); e.podman != want.podman || e.remote != want.remote || err != nil {
			t.Errorf("%s: got %+v, %v", version, e, err)
		}
	}
}

func TestAnAgentNeedPassNoVariableOfTheEngines(t *testing.T) {
	e, asked := fakeEngine(t)
	t.Setenv("BELLJAR_CONFIG_DIR", t.TempDir())
	t.Setenv("DOCKER_HOST", "remembered")
	workshopUsed.Store(&e)
	t.Cleanup(func() { workshopUsed.Store(nil); recalled.Store(nil) })
	if err := Remember(); err != nil {
		t.Fatal(err)
	}
	for _, own := range []string{"", "own"} {
		t.Setenv("DOCKER_HOST", own)
		Recall()
		Engine(t.Context())
	}
	if want := "version remembered version own"; asked() != want {
		t.Errorf("the engine was asked %q, want %q", asked(), want)
	}
}

func TestStateMovesToAVolumeOnlyIfItsFolderFailsTwice(t *testing.T) {
	for failures, want := range []string{"type=bind", "type=bind", "type=volume"} {
		w := &Workshop{WorkshopSpec: WorkshopSpec{State: t.TempDir()}}
		err := w.placeState(t.Context(), func(_ string, state ...string) (err error) {
			if state[0] == "type=bind" && failures > 0 {
				failures--
				w.client = nil
				return errors.New("it did not start")
			}
			w.client, err = engine{program: "sh"}.run(state[0], []string{"-c", "cat >/dev/null"})
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		w.client.close()
		if marked := StateVolume(w.State); w.client.name != want || w.stateVolume != marked || (marked != "") != (want == "type=volume") {
			t.Errorf("it runs with %s and %q, and is marked %q; want %s", w.client.name, w.stateVolume, marked, want)
		}
	}
}
