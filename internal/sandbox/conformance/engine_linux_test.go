package conformance

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/walls"
)

func podman(t *testing.T, input []byte, args ...string) string {
	cmd := exec.Command(os.Getenv(container.EngineVariable), args...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}

// importImage returns the name and the digest of a fresh image.
func importImage(t *testing.T, files ...string) (name, digest string) {
	tree := fstest.MapFS{}
	for _, file := range files {
		tree[file] = &fstest.MapFile{Data: []byte("image " + file), Mode: 0o644}
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, errors.Join(w.AddFS(tree), w.Close()))
	name = "localhost/conformance:" + rand.Text()
	digest = podman(t, archive.Bytes(), "import", "-", name)
	t.Cleanup(func() { podman(t, nil, "rmi", name) })
	return name, digest
}

func TestAnEnginesImage(t *testing.T) {
	if os.Getenv(testerVariable) != "" {
		return // a second run, as a user with no engine
	}
	needWall(t, container.Name)
	usePodman(t)
	t.Parallel()
	name, digest := importImage(t, "app/main.js", "etc/os-release", "etc/passwd")
	spec := withDecoys(t, true)
	spec.Image, spec.Dir = name, "/app"
	spec.Files = append(spec.Files, evidence.File{Path: "/srv/project", Mode: fs.ModeDir | 0o755})

	// Auto passes over the walls that cannot run it.
	j := start(t, choose(t, walls.Auto), spec)
	if p := j.Protection(); !choose(t, p.Wall).Features().EngineImages || p.Image != digest {
		t.Errorf("its protection is %+v, want the image %s", p, digest)
	}
	j.gives("image app/main.js", "read", "main.js")
	j.gives("image etc/os-release", "read", "/etc/os-release")
	j.cannot("stat", "/usr/bin")
	j.cannot("write", "/app/main.js", "x")
	j.cannot("write", "/etc/passwd", "x")
	j.can("write", "/srv/project/new", "x")
	j.can("get", "https://sinkhole.invalid/")
	j.can("read", key)
	j.caught("in an image", tester)
	volume := podman(t, nil, "volume", "ls", "--quiet")
	j.Kill()
	j.Wait()
	if left := podman(t, nil, "ps", "--all", "--quiet", "--filter", "ancestor="+name); left != "" || volume == podman(t, nil, "volume", "ls", "--quiet") {
		t.Errorf("a container (%q) or its volume was left behind", left)
	}

	_, err := choose(t, container.Name).Start(t.Context(), sandbox.Spec{Image: "localhost/absent:1", Command: []string{"true"}})
	if err == nil || !strings.Contains(err.Error(), "pull localhost/absent:1") {
		t.Errorf("an absent image: %v", err)
	}
}
