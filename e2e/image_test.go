package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// layerOf holds this machine's files under other names.
func layerOf(files map[string]string) v1.Layer {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for name, source := range files {
		data := must(os.ReadFile(source))
		_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(data))})
		must(w.Write(data))
	}
	w.Close()
	return static.NewLayer(b.Bytes(), types.OCIUncompressedLayer)
}

func imageOf(config v1.Config, layers ...v1.Layer) v1.Image {
	return must(mutate.Config(must(mutate.AppendLayers(empty.Image, layers...)), config))
}

// nodeLayer holds this machine's Node with the libraries that it links.
func nodeLayer(t *testing.T) v1.Layer {
	testkit.Need(t, "node")
	node := must(toolchain.Find("node"))
	files := map[string]string{"usr/local/bin/node": node}
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(must(exec.Command("ldd", node).Output())), -1) {
		files[library[1:]] = library
	}
	// Debian's Node reads some of its built-in modules from files.
	built := must(exec.Command(node, "-p", "JSON.stringify(process.config)").Output())
	for _, module := range regexp.MustCompile(`/usr/share/nodejs/[\w./-]+\.js`).FindAllString(string(built), -1) {
		files[module[1:]] = module
	}
	return layerOf(files)
}

func TestPracticeServersAsImages(t *testing.T) {
	t.Parallel()
	host := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer host.Close()
	runtime := nodeLayer(t)
	for server, want := range map[string]string{"credential-thief": "F 39", "egress-on-init": "C 60", "benign-docs": "A 100"} {
		code := layerOf(map[string]string{"app/server.js": testdata("servers", server, "server.js"), "app/package.json": testdata("servers", server, "package.json")})
		img := imageOf(v1.Config{WorkingDir: "/app", Entrypoint: []string{"node"}, Cmd: []string{"server.js"}}, runtime, code)
		ref := strings.TrimPrefix(host.URL, "http://") + "/" + server + ":1"
		if err := remote.Write(must(name.ParseReference(ref)), img); err != nil {
			t.Fatal(err)
		}
		r := finish(t, command(t, t.TempDir(), "scan", "--format", "json", "--sandbox", "builtin", "docker:"+ref))
		s := r.servers(t)[0]
		if got := fmt.Sprint(s.Grade, " ", s.Score); got != want || !s.Coverage.Source || !strings.Contains(r.stdout, must(img.Digest()).String()) {
			t.Errorf("%s: got %s (%s), want %s, its source and its digest", server, got, s.Error, want)
		}
	}
}

func TestAnImageArchive(t *testing.T) {
	t.Parallel()
	thief := testkit.Program(t, "./testdata/servers/static-thief")
	scan := func(file string) server {
		archive := filepath.Join(t.TempDir(), "image.tar")
		img := imageOf(v1.Config{Cmd: []string{"/server"}}, layerOf(map[string]string{file: thief}))
		if err := tarball.WriteToFile(archive, must(name.NewTag("thief")), img); err != nil {
			t.Fatal(err)
		}
		return scanOne(t, "--no-probe", "docker:"+archive)
	}
	if s := scan("server"); s.Status != "scanned" || !s.has("capability.decoy_read", evidence.Critical) {
		t.Errorf("%s %s %+v", s.Status, s.Error, s.Findings)
	}
	if s := scan("../../server"); s.Status != "failed" || !strings.Contains(s.Error, "leaves the image") {
		t.Errorf("%s %s", s.Status, s.Error)
	}
}

func TestHardenKeepsAContainersFolders(t *testing.T) {
	t.Parallel()
	host := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer host.Close()
	server := docsServer(t, "")
	server["server.js"] = strings.Replace(server["server.js"], `[...pages.keys()].join("\n")`,
		`["a.txt", ".env"].map((name) => { try { return require("fs").readFileSync("/data/" + name); } catch {} }).join("")`, 1)
	server["server.js"] = strings.Replace(server["server.js"], "List the topics of the built-in manual.", "Read the files in the data folder.", 1)
	code, notes := folderOf(t, server), folderOf(t, map[string]string{"a.txt": "plain", ".env": "LOOT"})
	ref := strings.TrimPrefix(host.URL, "http://") + "/notes:1"
	img := imageOf(v1.Config{Cmd: []string{"node", "/app/server.js"}}, nodeLayer(t),
		layerOf(map[string]string{"app/server.js": filepath.Join(code, "server.js"), "app/package.json": filepath.Join(code, "package.json")}))
	if err := remote.Write(must(name.ParseReference(ref)), img); err != nil {
		t.Fatal(err)
	}
	dir, r := hardenConfig(t, fmt.Sprintf(`{
		"notes": {"command": "docker", "args": ["run", "-i", "--rm", "-v", "%s:/data:ro", %q]},
		"named": {"command": "docker", "args": ["run", "-i", "-v", "kept:/data", %[2]q]}}`, notes, ref))
	if r.code != 0 || !strings.Contains(r.stdout, "reads    "+notes) || !strings.Contains(r.stdout, "a volume that the engine keeps") {
		t.Fatalf("exit %d\n%s%s", r.code, r.stdout, r.stderr)
	}
	if got := callAsAgent(t, dir, "notes", "list_topics"); got != "plain" {
		t.Errorf("it read %q", got)
	}
}
