package scan

import (
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// isMounted reports whether a path lies in the server's code or runtime, and under no mask.
func isMounted(plan *acquire.Plan, file string) bool {
	shown := false
	for _, m := range plan.Mounts {
		if paths.Within(file, m.Target) {
			if m.Mode == sandbox.Masked {
				return false
			}
			shown = true
		}
	}
	return shown
}

// holdsCode reports whether the server could not start without a folder.
func holdsCode(plan *acquire.Plan, dir string) bool {
	isOwn := slices.ContainsFunc(plan.Code, func(root string) bool { return dir != root && paths.Within(dir, root) })
	inCommand := slices.ContainsFunc(plan.Command, func(word string) bool { return paths.Within(word, dir) })
	return !isOwn || inCommand || paths.Within(plan.Entry, dir) ||
		strings.Contains(dir, "node_modules") || fileio.Exists(dir, "pyvenv.cfg") || fileio.Exists(dir, "__init__.py")
}

// ownFolder returns the folder of its own code that a local server may expect to work in, or "".
func ownFolder(plan *acquire.Plan, t target.Target) string {
	if plan.Folder != "" {
		return plan.Folder
	}
	if dir := plan.Inside(fileio.Real(t.Dir)); isMounted(plan, dir) {
		return dir
	}
	if dir := plan.Artifact.Dir; isMounted(plan, plan.Inside(dir)) && fileio.IsDir(dir) {
		return plan.Inside(dir)
	}
	return ""
}
