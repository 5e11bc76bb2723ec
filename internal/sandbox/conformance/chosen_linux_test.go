package conformance

import (
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"belljar/internal/sandbox/landlock"
	"belljar/internal/sandbox/walls"
)

// wallsVariable keeps a run to some walls, named with commas between. scripts/vm sets it.
const wallsVariable = "BELLJAR_TEST_WALLS"

// chosenWalls returns the walls that this run is to test: by default, all. Where there is a network, it
// leaves out the one that has no namespace to keep a mistake from reaching it. The second runs have none.
func chosenWalls() []string {
	return slices.DeleteFunc(askedWalls(), func(name string) bool { return name == landlock.Name && hasNetwork() })
}

func askedWalls() []string {
	if names := os.Getenv(wallsVariable); names != "" {
		return strings.Split(names, ",")
	}
	return walls.Names()
}

func hasNetwork() bool {
	all, err := net.Interfaces()
	return err != nil || slices.ContainsFunc(all, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp })
}

// needWall skips a test of one particular wall if this run was told to leave that wall out.
func needWall(t *testing.T, name string) {
	t.Helper()
	if name != walls.Auto && !slices.Contains(chosenWalls(), name) {
		t.Skipf("this run leaves out %s", name)
	}
}
