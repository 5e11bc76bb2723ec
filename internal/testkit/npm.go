package testkit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Tarball returns a gzipped tar file that holds the files below one folder.
func Tarball(folder string, files map[string]string) []byte {
	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Writing to memory cannot fail.
		_ = w.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o755, Size: int64(len(files[name]))})
		_, _ = w.Write([]byte(files[name]))
	}
	w.Close()
	zipped.Close()
	return b.Bytes()
}

// NPMRegistry is a registry on loopback that the real npm installs from.
type NPMRegistry struct {
	*httptest.Server
	// Token, where set, must come with every request.
	Token string
	// Before, where set, sees each request first, and may hold it up.
	Before func(*http.Request)

	mu        sync.Mutex
	documents map[string][]byte
	versions  map[string]map[string]any
	dates     map[string]map[string]time.Time
}

// NewNPMRegistry starts an empty registry, which lasts as long as the test.
func NewNPMRegistry(t testing.TB) *NPMRegistry {
	r := &NPMRegistry{documents: map[string][]byte{}, versions: map[string]map[string]any{}}
	r.dates = map[string]map[string]time.Time{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if r.Before != nil {
			r.Before(req)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		switch document, ok := r.documents[strings.TrimPrefix(req.URL.Path, "/")]; {
		case r.Token != "" && req.Header.Get("Authorization") != "Bearer "+r.Token:
			w.WriteHeader(http.StatusUnauthorized)
		case ok:
			_, _ = w.Write(document)
		default:
			http.NotFound(w, req)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// Publish makes the files, package.json among them, the latest version of their package.
func (r *NPMRegistry) Publish(t testing.TB, files map[string]string) {
	t.Helper()
	r.PublishAt(t, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), files)
}

// PublishAt is Publish with the release's date. It replaces a release of the same version.
func (r *NPMRegistry) PublishAt(t testing.TB, date time.Time, files map[string]string) {
	t.Helper()
	var manifest map[string]any
	if err := json.Unmarshal([]byte(files["package.json"]), &manifest); err != nil {
		t.Fatal(err)
	}
	name, version := manifest["name"].(string), manifest["version"].(string)
	archive, file := Tarball("package", files), name+"/-/"+version+".tgz"
	sum := sha512.Sum512(archive)
	manifest["dist"] = map[string]string{
		"tarball": r.URL + "/" + file, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.versions[name] == nil {
		r.versions[name], r.dates[name] = map[string]any{}, map[string]time.Time{}
	}
	r.versions[name][version], r.dates[name][version] = manifest, date
	r.documents[file] = archive
	r.documents[name], _ = json.Marshal(map[string]any{
		"name": name, "dist-tags": map[string]string{"latest": version}, "versions": r.versions[name], "time": r.dates[name],
	})
}
