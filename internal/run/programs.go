package run

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// addPrograms lets the server start the programs that it would find on the user's PATH,
// where a package or version manager installed them, or a grant shows them.
func (s *session) addPrograms(v *view, plan *acquire.Plan) {
	managed := toolchain.NewManaged()
	var runtimes string
	for _, pair := range plan.Env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			runtimes = strings.TrimSuffix(value, toolchain.SystemPath)
		}
	}
	for _, dir := range filepath.SplitList(runtimes) {
		if filepath.IsAbs(dir) && v.grantFor(dir) == nil && !paths.Within(dir, plan.Code...) {
			managed.AddFolder(dir) // for the rest of the runtime's prefix
		}
	}
	dirs := filepath.SplitList(s.usersPath())
	for i, dir := range dirs {
		if slices.Contains(dirs[:i], dir) {
			continue
		}
		holds := func(g grant) bool { return filepath.Dir(g.target) == dir }
		switch dir = filepath.Clean(dir); {
		case !filepath.IsAbs(dir) || !fileio.IsDir(dir):
		case v.grantFor(dir) != nil: // what lies there may be the server's own making, and is not followed
			v.path = append(v.path, dir)
		case slices.ContainsFunc(v.grants, holds):
			v.path = append(append(v.path, dir), managed.AddFolder(dir)...)
		default:
			v.path = append(v.path, managed.AddFolder(dir)...)
		}
	}
	for _, m := range managed.Mounts() {
		v.showCode(m.Source, m.Target)
	}
	for _, file := range slices.Concat(managed.Hidden, s.managedNPM(v.path)) {
		if v.grantFor(file) == nil && v.shows(file) && !slices.Contains(plan.Code, filepath.Dir(file)) {
			v.mounts = append(v.mounts, sandbox.Mount{Target: file, Mode: sandbox.Masked})
		}
	}
	for _, link := range slices.Sorted(maps.Keys(managed.Links)) {
		v.files = append(v.files, evidence.File{Path: link, Link: managed.Links[link]})
	}
	maps.Copy(v.variables, managed.Variables)
}

// usersPath is the PATH that the server would have unconfined.
func (s *session) usersPath() string { return cmp.Or(s.target.Env["PATH"], os.Getenv("PATH")) }

// managedNPM returns the copies of npm to hide from a Python package, for the reason that withoutNPM gives.
func (s *session) managedNPM(dirs []string) (found []string) {
	if !s.target.Traits().Python {
		return nil
	}
	for _, dir := range dirs {
		own := filepath.Dir(filepath.Dir(fileio.Real(filepath.Join(dir, "npm"))))
		if filepath.Base(own) == "npm" && !toolchain.IsSystem(own) {
			found = append(found, own)
		}
	}
	return found
}

// searchPath puts the user's folders after the server's own and its runtime's, and before the system's.
func (n *needs) searchPath(planned string) string {
	if !slices.ContainsFunc(n.path, func(dir string) bool { return !toolchain.IsSystem(dir) }) {
		return planned
	}
	var dirs []string
	own, after, _ := strings.Cut(planned, toolchain.SystemPath)
	for _, dir := range slices.Concat(filepath.SplitList(own), n.path, filepath.SplitList(toolchain.SystemPath+after)) {
		if dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}
