package container

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
)

// addressVariables tell an engine's client that the engine is at a socket, or on another machine.
var addressVariables = []string{"CONTAINER_HOST", "CONTAINER_CONNECTION", "DOCKER_HOST", "DOCKER_CONTEXT"}

// otherVariables are the rest of what decides which engine and image are used.
var otherVariables = []string{
	EngineVariable, ImageVariable, BinaryVariable, "CONTAINER_SSHKEY", "CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF",
	"DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "XDG_RUNTIME_DIR",
}

var (
	recalled     atomic.Pointer[map[string]string]
	workshopUsed atomic.Pointer[engine]
)

func settingsFile() string { return filepath.Join(appdir.Config(), "engine.json") }

// Remember saves the engine's settings, if this process has opened a workshop. Many
// agents start their servers with few variables, and a PATH that has no engine on it.
func Remember() error {
	e := workshopUsed.Load()
	if e == nil {
		return nil
	}
	saved := map[string]string{}
	for _, name := range slices.Concat(addressVariables, otherVariables) {
		if value := os.Getenv(name); value != "" {
			saved[name] = value
		}
	}
	saved[EngineVariable], _ = filepath.Abs(e.program)
	data, _ := json.MarshalIndent(map[string]any{"version": 1, "variables": saved}, "", "  ")
	return fileio.Write(settingsFile(), data, 0o600)
}

// Recall makes what Remember saved stand in for the variables that are not set.
func Recall() {
	var saved struct{ Variables map[string]string }
	if data, err := fileio.Read(settingsFile(), 1<<20); err != nil || json.Unmarshal(data, &saved) != nil {
		return
	}
	if !fileio.Exists(saved.Variables[EngineVariable]) {
		return // they belong to an engine that is gone
	}
	if slices.ContainsFunc(addressVariables, func(name string) bool { return os.Getenv(name) != "" }) {
		for _, name := range addressVariables {
			delete(saved.Variables, name)
		}
	}
	recalled.Store(&saved.Variables)
}

func setting(name string) string {
	if saved := recalled.Load(); saved != nil && os.Getenv(name) == "" {
		return (*saved)[name]
	}
	return os.Getenv(name)
}

// environment is that of the engine's client.
func (e engine) environment() []string {
	env := os.Environ()
	for _, name := range slices.Concat(addressVariables, otherVariables) {
		if value := setting(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	// A client finds its helpers, such as Docker's for credentials, beside itself.
	search := strings.Join([]string{os.Getenv("PATH"), filepath.Dir(e.program)}, string(filepath.ListSeparator))
	return append(env, "PATH="+strings.TrimPrefix(search, string(filepath.ListSeparator)))
}

// IsSteered reports whether a variable names an image or an engine's address.
func IsSteered() bool {
	return HasImage() || slices.ContainsFunc(addressVariables, func(name string) bool { return setting(name) != "" })
}

// HasImage reports whether the user has named the image for every runtime.
func HasImage() bool { return setting(ImageVariable) != "" }
