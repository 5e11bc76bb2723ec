// Package headstart starts the sandbox's init of `belljar run` while Go still initialises the other packages.
// That takes about as long as init's own start, and an agent waits for run at each of its own starts.
//
// Importing the package is all that a binary needs. It must import as little as initcmd does.
package headstart

import (
	"os"
	"slices"
	"strings"

	"belljar/internal/sandbox/initcmd"
)

func init() {
	if wantsDefaultWall(os.Args[1:]) {
		initcmd.StartEarly()
	}
}

// wantsDefaultWall guesses, since no flag is parsed yet. A wrong guess costs only time.
func wantsDefaultWall(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	choosesWall := func(arg string) bool { return strings.HasPrefix(arg, "--sandbox") }
	return len(args) > 0 && args[0] == "run" && !slices.ContainsFunc(args, choosesWall)
}
