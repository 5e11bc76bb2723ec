package shellcalls

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// LeavesRunning reports whether a script starts something in the background, and waits for nothing.
func LeavesRunning(script string) bool {
	file := syntaxOf(script[:min(len(script), maxScript)])
	if file == nil {
		return false
	}
	starts, waits := false, false
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			starts = starts || n.Background
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				starts = starts || slices.Contains([]string{"setsid", "disown"}, n.Args[0].Lit())
				waits = waits || n.Args[0].Lit() == "wait"
			}
		}
		return true
	})
	return starts && !waits
}
