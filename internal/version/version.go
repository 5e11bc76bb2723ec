// Package version says which belljar this is.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

// release is set by the linker: -X belljar/internal/version.release=1.2.3.
var release string

// String returns the release's number, or else the version that Go derived from the checkout.
var String = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-devel"
})
