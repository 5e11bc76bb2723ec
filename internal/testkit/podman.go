package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Podman returns the variables under which tests run Podman: with images and
// containers of their own, and settings that also work inside a virtual machine.
// BELLJAR_TEST_ENGINE names another engine, which is used as it is set up.
func Podman(t testing.TB) []string {
	t.Helper()
	if other := os.Getenv("BELLJAR_TEST_ENGINE"); other != "" {
		return []string{"BELLJAR_CONTAINER_ENGINE=" + Need(t, other)}
	}
	Need(t, "runc")
	dir := Workspace("podman")
	storage := "[storage]\ndriver = \"overlay\"\ngraphroot = \"" + dir + "/images\"\nrunroot = \"" + dir +
		"/run\"\nrootless_storage_path = \"" + dir + "/images\"\n"
	conf := filepath.Join(dir, "storage.conf")
	err := os.MkdirAll(dir, 0o755)
	if old, _ := os.ReadFile(conf); err == nil && string(old) != storage {
		err = os.WriteFile(conf, []byte(storage), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return []string{
		"BELLJAR_CONTAINER_ENGINE=" + Need(t, "podman"),
		"CONTAINERS_CONF=" + filepath.Join(Root(), "testdata", "containers.conf"),
		"CONTAINERS_STORAGE_CONF=" + conf,
	}
}
