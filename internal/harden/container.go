package harden

import (
	"io/fs"
	"os"
	"slices"

	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// beyondPolicy names an option of "docker run" that "belljar run" would not
// honour, or returns "". It mounts the same folders of the host.
func beyondPolicy(t target.Target) string {
	mounts := 0
	for pair := range slices.Chunk(t.EngineArgs, 2) {
		switch pair[0] {
		case "-i", "-t", "-it", "--interactive", "--rm", "--init", "--name", "--pull", "--cap-drop":
		case "-v", "--volume", "--mount":
			mounts++
		default:
			return "the option " + pair[0]
		}
	}
	volumes := t.Volumes()
	if len(volumes) < mounts {
		return "a volume that the engine keeps"
	}
	for _, v := range volumes {
		if info, err := os.Stat(v.Host); fileio.Real(v.Host) == "/" ||
			err == nil && info.Mode()&(fs.ModeSocket|fs.ModeDevice) != 0 {
			return "the volume " + v.Host
		}
	}
	return ""
}
