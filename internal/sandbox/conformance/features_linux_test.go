package conformance

import (
	"errors"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/wasi"
	"belljar/internal/testkit"
)

// eachKind runs a test behind every process wall, and behind the tester built as a WebAssembly module.
func eachKind(t *testing.T, test func(*testing.T, sandbox.Wall)) {
	eachWall(t, test)
	if os.Getenv(testerVariable) != "" {
		return // a second run, as a user who cannot build
	}
	t.Run(wasi.Name, func(t *testing.T) {
		module, err := wasi.Load(testkit.Program(t, testerPackage, "GOOS=wasip1", "GOARCH=wasm"))
		must(t, err)
		test(t, module)
	})
}

// Each feature works where a wall states it, and is absent where it does not.
func TestAWallDoesWhatItStates(t *testing.T) {
	eachKind(t, func(t *testing.T, wall sandbox.Wall) {
		dir := folder(t, "later", "config")
		server := httptest.NewServer(nil)
		defer server.Close()
		address := server.Listener.Addr().String()
		j := start(t, wall, sandbox.Spec{
			Mounts:  []sandbox.Mount{{Source: dir, Mode: sandbox.Writable}},
			Network: gateway.Config{Mode: gateway.AllowList, Allow: []string{address}},
		})
		stated := wall.Features()
		found := sandbox.Features{
			Network:      j.try("dial", "tcp", address) == "ok",
			FileDenials:  j.reportsFileDenials(),
			Restrict:     j.restricts(dir),
			InputWait:    j.tellsOfWaiting(stated.InputWait),
			FileRules:    stated.FileRules && followsRules(t, wall),
			EngineImages: runsImages(t, wall),
			SharesUser:   j.hasOurProcessIDs(),
		}
		if found != stated {
			t.Errorf("it states %+v, but has %+v", stated, found)
		}
	})
}

func (j *jar) reportsFileDenials() bool {
	const outside = "/ungranted/file"
	j.cannot("read", outside)
	return slices.ContainsFunc(j.seen(evidence.EventDenied), func(e evidence.Event) bool { return e.Path == outside })
}

func (j *jar) hasOurProcessIDs() bool {
	pid, _, _ := strings.Cut(strings.TrimPrefix(j.try("read", "/proc/self/stat"), "ok: "), " ")
	return hostText("/proc/"+pid+"/cmdline") == tester+"\x00"
}

func (j *jar) restricts(dir string) bool {
	err := j.Restrict(sandbox.Mount{Target: dir + "/later", Mode: sandbox.Masked, Live: true})
	if errors.Is(err, errors.ErrUnsupported) {
		j.gives("real later", "read", dir+"/later")
		return false
	}
	must(j.t, errors.Join(err, j.Restrict(sandbox.Mount{Target: dir + "/config"})))
	j.cannot("read", dir+"/later")
	j.gives("real config", "read", dir+"/config")
	j.cannot("write", dir+"/config", "x")
	return true
}

// tellsOfWaiting waits only where the answer is expected, so that no outcome depends on timing.
func (j *jar) tellsOfWaiting(expected bool) bool {
	if !expected {
		return j.WaitingForInput() != nil
	}
	select {
	case <-j.WaitingForInput():
		return true
	case <-j.Done():
		return false
	}
}

// runsImages reports whether a wall looks for an image. TestAnEnginesImage runs a real one.
func runsImages(t *testing.T, wall sandbox.Wall) bool {
	_, err := sandbox.Run(t.Context(), wall, sandbox.Spec{Image: "localhost/absent:1", Command: []string{"true"}})
	if err != nil && strings.Contains(err.Error(), "pull localhost/absent:1") {
		return true
	}
	if _, refused := errors.AsType[*sandbox.UnavailableError](err); !refused {
		t.Errorf("given an image: %v", err)
	}
	return false
}

func followsRules(t *testing.T, wall sandbox.Wall) bool {
	j, _ := startRuled(t, wall, ".env")
	return strings.Contains(j.try("read", ".env"), denied)
}
