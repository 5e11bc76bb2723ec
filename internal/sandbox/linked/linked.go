// Package linked lets a belljar that was built with cgo start inside an image,
// whose C library, if it has one, is not this machine's.
package linked

import (
	"debug/elf"
	"os"
	"path"
	"slices"
	"strings"

	"belljar/internal/sandbox"
)

const folder = "/.belljar/lib"

// Libraries returns mounts for the shared libraries that this process has
// loaded: none, if it is static.
func Libraries() []sandbox.Mount {
	maps, _ := os.ReadFile("/proc/self/maps")
	var mounts []sandbox.Mount
	for line := range strings.Lines(string(maps)) {
		_, source, _ := strings.Cut(strings.TrimSpace(line), " /")
		source = "/" + source
		if !strings.Contains(path.Base(source), ".so") || slices.ContainsFunc(mounts, func(m sandbox.Mount) bool { return m.Source == source }) {
			continue
		}
		mounts = append(mounts, sandbox.Mount{Source: source, Target: path.Join(folder, soname(source))})
	}
	return mounts
}

// soname is the name by which the loader looks for a library.
func soname(source string) string {
	if file, err := elf.Open(source); err == nil {
		defer file.Close()
		if names, _ := file.DynString(elf.DT_SONAME); len(names) > 0 && !strings.HasPrefix(path.Base(source), "ld-") {
			return names[0]
		}
	}
	return path.Base(source)
}

// Command returns the command that starts binary with those libraries.
func Command(libraries []sandbox.Mount, binary string) []string {
	for _, library := range libraries {
		if strings.HasPrefix(path.Base(library.Target), "ld-") {
			return []string{library.Target, "--library-path", folder, binary}
		}
	}
	return []string{binary}
}
