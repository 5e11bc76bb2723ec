package conformance

import (
	"os"
	"slices"
	"strings"
	"testing"

	"belljar/internal/sandbox/walls"
)

// wallsVariable keeps a run to some walls, named with commas between. scripts/vm sets it.
const wallsVariable = "BELLJAR_TEST_WALLS"

// chosenWalls returns the walls that this run is to test: by default, all.
func chosenWalls() []string {
	if names := os.Getenv(wallsVariable); names != "" {
		return strings.Split(names, ",")
	}
	return walls.Names()
}

// needWall skips a test of one particular wall if this run was told to leave that wall out.
func needWall(t *testing.T, name string) {
	t.Helper()
	if name != walls.Auto && !slices.Contains(chosenWalls(), name) {
		t.Skipf("%s leaves out %s", wallsVariable, name)
	}
}
