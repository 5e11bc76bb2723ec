package layout

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/sandbox"
)

// SocketMasks returns masks for the Unix sockets that are being listened on in
// folders of code. A read-only mount does not stop a connect, and only the newest Landlock does.
func SocketMasks(mounts []sandbox.Mount) (masks []sandbox.Mount) {
	var table []byte
	for _, m := range mounts {
		if m.Mode != sandbox.ReadOnly || m.Live {
			continue
		}
		if table == nil {
			table, _ = os.ReadFile("/proc/self/net/unix")
		}
		for line := range strings.Lines(string(table)) {
			_, rest, found := strings.Cut(strings.TrimSuffix(line, "\n"), " "+filepath.Clean(m.Source)+"/")
			if !found {
				continue
			}
			if info, err := os.Lstat(filepath.Join(m.Source, rest)); err == nil && info.Mode()&fs.ModeSocket != 0 {
				masks = append(masks, sandbox.Mount{Target: Target(m) + "/" + rest, Mode: sandbox.Masked})
			}
		}
	}
	return masks
}
